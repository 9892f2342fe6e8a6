package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/tools"
)

type gitArgs struct {
	Op      string   `json:"op" jsonschema:"add, commit, branch, switch, stash, stash_pop or restore"`
	Paths   []string `json:"paths,omitempty" jsonschema:"for add and restore; commit and stash may be limited to them"`
	Message string   `json:"message,omitempty" jsonschema:"for commit and stash"`
	Name    string   `json:"name,omitempty" jsonschema:"the branch to create or switch to"`
	Rev     string   `json:"rev,omitempty" jsonschema:"the commit to branch or restore from"`
	Create  bool     `json:"create,omitempty" jsonschema:"switch: create the branch"`
	Staged  bool     `json:"staged,omitempty" jsonschema:"restore: only unstage"`
	Dir     string   `json:"dir,omitempty" jsonschema:"the folder to run in"`
}

func (b bench) gitWrite() tools.Tool {
	return tools.New("git_write", "Change a local git repository. Its hooks run.", func(_ context.Context, a gitArgs) (tools.Action, error) {
		args, err := a.arguments()
		if err != nil {
			return tools.Action{}, err
		}
		action, err := b.running(job{"git " + words(args...), b.Abs(a.Dir), testSeconds}, nil)
		if a.Op == "restore" && !a.Staged {
			action.Need.Risk = "it discards changes that are not committed"
		}
		return action, err
	})
}

func (a gitArgs) arguments() ([]string, error) {
	if err := cmp.Or(checkRev("name", a.Name), checkRev("rev", a.Rev)); err != nil {
		return nil, err
	}
	when := func(given bool, args ...string) []string {
		if given {
			return args
		}
		return nil
	}
	paths, from := when(len(a.Paths) > 0, append([]string{"--"}, a.Paths...)...), when(a.Rev != "", a.Rev)
	var args []string
	var lacks bool
	var needs, takes string // an argument that is not taken is refused, since dropping it would do something else than was meant
	switch a.Op {
	case "add":
		args, lacks, needs = append([]string{"add"}, paths...), paths == nil, "paths"
	case "commit":
		args, lacks, needs, takes = append([]string{"commit", "-m", a.Message}, paths...), strings.TrimSpace(a.Message) == "", "message", "paths"
	case "branch":
		args, lacks, needs, takes = append([]string{"branch", a.Name}, from...), a.Name == "", "name", "rev create"
	case "switch":
		args, lacks, needs, takes = slices.Concat([]string{"switch"}, when(a.Create, "-c"), []string{a.Name}, from), a.Name == "", "name", "rev create"
	case "stash":
		args, takes = slices.Concat([]string{"stash", "push"}, when(a.Message != "", "-m", a.Message), paths), "message paths"
	case "stash_pop":
		args = []string{"stash", "pop"}
	case "restore":
		args, lacks, needs, takes = slices.Concat([]string{"restore"}, when(a.Staged, "--staged"), when(a.Rev != "", "--source="+a.Rev), paths), paths == nil, "paths", "rev staged"
	default:
		return nil, errors.New("op must be add, commit, branch, switch, stash, stash_pop or restore")
	}
	if lacks {
		return nil, fmt.Errorf("%s needs %s", a.Op, needs)
	}
	for _, given := range slices.Concat(when(paths != nil, "paths"), when(a.Message != "", "message"), when(a.Name != "", "name"), when(a.Rev != "", "rev"), when(a.Create, "create"), when(a.Staged && a.Op != "commit", "staged")) {
		if given != needs && !strings.Contains(takes, given) {
			return nil, fmt.Errorf("%s takes no %s", a.Op, given)
		}
	}
	return args, nil
}
