package envelope

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// Done is the marker that follows an object.
const Done = "<<<LEO_DONE>>>"

// Object finds the first JSON object in a reply that has a key. An object that
// parses is whole, with or without Done. The error is ErrCut or an *Invalid.
func Object(reply, key string) (json.RawMessage, error) {
	problem := Refuse(Syntactic, "the reply has no JSON object with the key %q", key)
	for at, tries := 0, 0; tries < 100; tries++ {
		i := strings.IndexByte(reply[at:], '{')
		if i < 0 {
			break
		}
		at += i
		var fields map[string]json.RawMessage
		var syntax *json.SyntaxError
		dec := json.NewDecoder(strings.NewReader(reply[at:]))
		switch err := dec.Decode(&fields); {
		case err == nil && fields[key] != nil:
			return json.RawMessage(reply[at : at+int(dec.InputOffset())]), nil
		case err == nil:
			at += int(dec.InputOffset())
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, ErrCut
		case errors.As(err, &syntax) && strings.Contains(reply[at:min(len(reply), at+int(syntax.Offset))], `":`):
			// What lies within a broken object is not the answer.
			if !strings.Contains(reply[at:], Done) && strings.Trim(reply[min(len(reply), at+int(syntax.Offset)):], "` \n") == "" {
				return nil, ErrCut // and its fence was closed for it
			}
			return nil, Refuse(Syntactic, "the reply's JSON is not valid: %v", err)
		default:
			at++
		}
	}
	return nil, problem
}
