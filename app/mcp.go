package app

// toolServers are the MCP servers that the app is connected to. The zero value has none.
type toolServers struct{}

func (*toolServers) close() {}
