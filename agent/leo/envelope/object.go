package envelope

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// Done is the marker that follows an object.
const Done = "<<<LEO_DONE>>>"

// Object finds the one JSON object in a reply that has a key, and is not only mentioned within a sentence.
// An object that parses is whole, with or without Done. The error is ErrCut or an *Invalid.
func Object(reply, key string) (json.RawMessage, error) {
	problem := Refuse(Syntactic, "the reply has no JSON object with the key %q", key)
	var found json.RawMessage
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
		case err == nil:
			end := at + int(dec.InputOffset())
			after, _, _ := strings.Cut(reply[end:], "\n")
			if after = strings.Trim(after, decoration+"\r"); fields[key] != nil && (after == "" || after == Done) {
				if found != nil && string(found) != reply[at:end] {
					return nil, Refuse(Syntactic, "the reply has more than one JSON object with the key %q, and must have just one", key)
				}
				found = json.RawMessage(reply[at:end])
			}
			at = end
		case found != nil && !strings.Contains(reply[at:], `"`+key+`"`):
			return found, nil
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
	if found != nil {
		return found, nil
	}
	return nil, problem
}
