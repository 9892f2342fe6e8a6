package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
)

// A Memo keeps a conversation's earlier messages as they were last sent, so that
// a request costs little more for having many. It serves one request at a time. The zero value is ready.
type Memo struct {
	endpoint *Endpoint
	quirks   quirks
	messages []Message
	spelled  []byte // each with a comma after it
}

// settled returns how many of the messages are spelled the same whatever comes
// later: those before the last reply but one, after which the marks for caching go.
func settled(messages []Message) int {
	for i, replies := len(messages)-1, 0; i > 0; i-- {
		if messages[i].Role == Assistant {
			if replies++; replies == 2 {
				return i
			}
		}
	}
	return 0
}

// same is quick, since equal texts are nearly always the very same ones.
func same(a, b *Message) bool {
	return a.Role == b.Role && a.Text == b.Text && a.Reasoning == b.Reasoning && a.CallID == b.CallID && a.Failed == b.Failed && bytes.Equal(a.Sealed, b.Sealed) &&
		slices.Equal(a.Calls, b.Calls) && slices.EqualFunc(a.Images, b.Images, func(x, y Image) bool { return bytes.Equal(x.Data, y.Data) })
}

// recall returns the request's settled messages as JSON, each with a comma after it, and the rest. spell gives messages the provider's form.
func recall[T any](x *exchange, req Request, q quirks, spell func([]Message) []T) (spelled []byte, rest []Message, err error) {
	m, n := req.Memo, settled(req.Messages)
	if m == nil || n == 0 {
		return nil, req.Messages, nil
	}
	known := len(m.messages)
	holds := m.endpoint == x.Endpoint && m.quirks == q && known <= n && req.Messages[known].Role == Assistant
	for i := 0; holds && i < known; i++ {
		holds = same(&m.messages[i], &req.Messages[i])
	}
	if !holds {
		*m = Memo{endpoint: x.Endpoint, quirks: q}
	}
	if fresh := req.Messages[len(m.messages):n]; len(fresh) > 0 {
		list, err := json.Marshal(spell(fresh))
		if err != nil {
			return nil, nil, err
		}
		m.messages, m.spelled = append(m.messages, fresh...), append(append(m.spelled, list[1:len(list)-1]...), ',')
	}
	return m.spelled, req.Messages[n:], nil
}

// withEarlier puts spelled messages before those of a request that a library has made.
func withEarlier(req *http.Request, earlier [][]byte) (*http.Request, error) {
	const list = `"messages":[` // within a text its quotes would be escaped, and both libraries write it before the tools
	body, err := io.ReadAll(req.Body)
	at := bytes.Index(body, []byte(list)) + len(list)
	if err != nil || at < len(list) {
		return nil, errors.Join(err, errors.New("the request has no messages"))
	}
	parts := slices.Concat([][]byte{body[:at]}, earlier, [][]byte{body[at:]})
	req = req.Clone(req.Context())
	req.ContentLength = 0
	for _, part := range parts {
		req.ContentLength += int64(len(part))
	}
	req.GetBody = func() (io.ReadCloser, error) {
		var readers []io.Reader
		for _, part := range parts {
			readers = append(readers, bytes.NewReader(part))
		}
		return io.NopCloser(io.MultiReader(readers...)), nil
	}
	req.Body, err = req.GetBody()
	return req, err
}
