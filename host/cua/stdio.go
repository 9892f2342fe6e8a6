package cua

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/mark3labs/mcp-go/mcp"
)

// maxMessage bounds one answer of the driver's, in bytes.
const maxMessage = 64 << 20

// stdio exchanges mcp-go's messages with the driver, one call at a time.
//
// mcp-go's client package is not used for that. It links a JSON Schema compiler
// that sets itself up as the program starts, which would double the time of every leap command.
type stdio struct {
	requests *json.Encoder
	answers  *bufio.Scanner
	last     int64
}

func newStdio(requests io.Writer, answers io.Reader) *stdio {
	s := &stdio{requests: json.NewEncoder(requests), answers: bufio.NewScanner(answers)}
	s.answers.Buffer(nil, maxMessage)
	return s
}

func (s *stdio) notify(method mcp.MCPMethod) error {
	return s.requests.Encode(mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: string(method)}})
}

// ask sends a request and waits for its answer, or for the driver to end. It passes over any other line.
func (s *stdio) ask(method mcp.MCPMethod, params, result any) error {
	s.last++
	request := mcp.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(s.last), Params: params, Request: mcp.Request{Method: string(method)}}
	if err := s.requests.Encode(request); err != nil {
		return err
	}
	for s.answers.Scan() {
		var answer struct {
			ID     int64
			Method string
			Result json.RawMessage
			Error  *mcp.JSONRPCErrorDetails
		}
		switch err := json.Unmarshal(s.answers.Bytes(), &answer); {
		case err != nil, answer.ID != s.last, answer.Method != "":
		case answer.Error != nil:
			return fmt.Errorf("%s failed with error %d", method, answer.Error.Code)
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
	return cmp.Or(s.answers.Err(), io.ErrUnexpectedEOF)
}
