package mcpserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestWhoIsServedOverHTTP(t *testing.T) {
	port, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Listen(port.Number); err == nil || !strings.Contains(err.Error(), "already in use") {
		t.Errorf("a taken port: %v", err)
	}
	token, ended := rand.Text(), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- newBench().ServePort(ctx, port, func() (string, error) { return token, nil }) }()

	local := fmt.Sprint("localhost:", port.Number)
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Authorization", "Bearer " + token, 200}, {"Authorization", "bearer  " + token, 200},
		{"Authorization", "", 401}, {"Authorization", "Bearer", 401}, {"Authorization", token, 401}, {"Authorization", "Basic " + token, 401},
		{"Authorization", "Bearer " + token[1:], 401}, {"Authorization", "Bearer " + token + "A", 401},
		{"Origin", "http://" + local, 200}, {"Origin", strings.TrimSuffix(URL(port.Number), path), 200},
		{"Origin", "https://example.org", 403}, {"Origin", "null", 403}, {"Origin", "", 403}, {"Origin", "http://localhost:1", 403},
		{"Origin", "http://example.org@" + local, 403}, {"Origin", fmt.Sprint("http://localhost.example.org:", port.Number), 403},
		{"Host", local, 200}, {"Host", "example.org", 403}, {"Host", fmt.Sprint("127.0.0.1.example.org:", port.Number), 403},
	} {
		req, _ := http.NewRequest(http.MethodPost, URL(port.Number), strings.NewReader(hello))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		if req.Header.Set(c.header, c.value); c.header == "Host" {
			req.Host = c.value
		}
		resp, err := new(http.Transport).RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		if resp.Body.Close(); resp.StatusCode != c.want {
			t.Errorf("%s: %s got %s, want %d", c.header, c.value, resp.Status, c.want)
		}
	}

	if stop(); <-ended != nil {
		t.Error("it did not end well")
	}
	again, err := Listen(port.Number)
	if err != nil {
		t.Fatalf("the port was not given back: %v", err)
	}
	again.listener.Close()
}
