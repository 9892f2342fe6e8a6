package bravetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// searchPage draws each piece of HTML that /answer sends; a form feed ends a piece.
const searchPage = `<!doctype html><meta charset="utf-8"><header><a href="/settings">Settings</a></header>
<main></main><textarea aria-label="Search"></textarea><script>
const here = new URLSearchParams(location.search), input = document.querySelector("textarea");
async function ask(query) {
  const answer = await fetch("/answer?deep=" + here.get("enable_research"), {method: "POST", body: query});
  let all = "";
  for await (const more of answer.body.pipeThrough(new TextDecoderStream())) {
    document.querySelector("main").innerHTML = (all += more).split("\f").at(-2) ?? "";
  }
}
input.onkeydown = e => { if (e.key == "Enter") { e.preventDefault(); ask(input.value) } };
if (here.has("q")) ask(here.get("q"));
</script>`

// Search starts a site with the structure of Brave's ask pages, and returns its address. show replaces the page's content with some HTML.
func Search(t testing.TB, answer func(query string, deep bool, show func(string))) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/ask", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, searchPage) })
	mux.HandleFunc("POST /answer", func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/octet-stream")
		answer(string(query), r.FormValue("deep") == "true", func(content string) {
			fmt.Fprint(w, content, "\f")
			w.(http.Flusher).Flush()
		})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
