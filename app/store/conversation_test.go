package store

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/loop"
	"github.com/leap-app/leap/agent/memory"
)

func TestFormat4KeepsOpening(t *testing.T) {
	s := opened(t, database(t, string(must(os.ReadFile("testdata/format-1.sql")))+string(must(os.ReadFile("testdata/format-4.sql")))))
	c := must(loop.Open(nil, must(s.Conversation("c1", "", "").Entries())))
	if state := c.State(); state.Goal != "pay" || state.Mode != "auto" || state.Tasks[0].Text != "pay Zoë" || state.Doubts[0].Key != "k" || state.Usage.Input != 7 || c.Granted()[0] != "edits" {
		t.Errorf("the conversation is %+v", state)
	}
	if found := must(s.SearchMemories([]string{"invoice"}, []memory.Tier{memory.Note}, "", 1)); len(found) != 1 || !must(s.Conversations("", "/project", 1))[0].Unfinished {
		t.Errorf("the memories are %+v", found)
	}
	if got := must(query(s, one[int], "SELECT count(*) FROM world, batches")); got[0] != 1 {
		t.Error("a batch, or what was known of an app, is lost")
	}
}

func TestAConversationIsErasedWithItsSubagentsAndEpisodes(t *testing.T) {
	s := fresh(t)
	for i, names := range [][2]string{{"quokka", ""}, {"quokka-part", "quokka"}, {"wombat", ""}} {
		c := s.Conversation(names[0], names[1], "/project")
		check(c.Append(loop.Entry{Kind: loop.Asked, Text: "about " + names[0], Message: &llm.Message{}}))
		check(c.Append(loop.Entry{Kind: loop.Finished, Text: "done", Count: i + 1}))
	}
	must(s.AddMemory(memory.Item{Tier: memory.Episode, Text: "about quokka", Conversation: "quokka"}, "quokka"))
	if got := must(s.Rounds(5)); !slices.Equal(got, []int{3, 1}) {
		t.Errorf("the turns took %v rounds", got)
	}
	check(s.DeleteConversation("quokka"))
	if disk := must(os.ReadFile(s.path)); bytes.Contains(disk, []byte("quokka")) || !bytes.Contains(disk, []byte("about wombat")) || len(must(s.Conversations("", "", 5))) != 1 {
		t.Error("too little was erased, or too much")
	}
}
