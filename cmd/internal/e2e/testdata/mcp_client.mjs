// A client made of the official TypeScript SDK. It reads commands and prints what happens, as one JSON object a line.
//   node mcp_client.mjs FOLDER stdio LEAP
//   node mcp_client.mjs FOLDER http URL       with the token in $TOKEN
// The SDK is installed in FOLDER.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [folder, kind, target] = process.argv.slice(2);
const require = createRequire(join(folder, "package.json"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { ToolListChangedNotificationSchema } = require("@modelcontextprotocol/sdk/types.js");

const say = (event, rest) => console.log(JSON.stringify({ event, ...rest }));
const fail = (error) => say("error", { message: String(error) });

const client = new Client({ name: "sdk-test", version: "1.0.0" });
client.setNotificationHandler(ToolListChangedNotificationSchema, () => say("changed"));
await client.connect(
  kind === "stdio"
    ? new StdioClientTransport({ command: target, args: ["mcp", "serve"], env: { LEAP_HOME: process.env.LEAP_HOME } })
    : new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } } }),
);

let last;
for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  if (command.list) {
    client.listTools().then((list) => say("tools", list), fail);
  } else if (command.cancel) {
    last.abort();
  } else {
    last = new AbortController();
    const options = { signal: last.signal, resetTimeoutOnProgress: true, onprogress: (progress) => say("progress", progress) };
    client.callTool(command, undefined, options).then((result) => say("result", result), fail);
  }
}
await client.close();
