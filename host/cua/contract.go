package cua

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

// oldest is the first release whose tools are as Leap uses them.
const oldest = "0.34.0"

// args are a tool's arguments.
type args map[string]any

// contract is what one release of the driver offers. It refuses any argument that it does not know.
type contract struct {
	version string
	tools   map[string]map[string]any // the arguments of each
}

// needs lists each tool that Leap calls, and then its arguments.
func needs() []string {
	return []string{
		"check_permissions",
		"get_window_state pid window_id include_screenshot max_elements max_depth timeout_ms",
		"click pid window_id element_token delivery_mode",
		"type_text pid window_id element_token text delivery_mode",
		"press_key pid window_id key modifiers delivery_mode",
	}
}

// greet learns a new process's contract, and checks that it is one that Leap can work with.
func (p *process) greet(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.kill)()
	var hello mcp.InitializeResult
	if err := p.rpc.ask(mcp.MethodInitialize, mcp.InitializeParams{ProtocolVersion: "2025-06-18", ClientInfo: mcp.Implementation{Name: "leap", Version: "1"}}, &hello); err != nil {
		return errors.New("it does not answer")
	}
	if p.version = hello.ServerInfo.Version; hello.ServerInfo.Name != command {
		return fmt.Errorf("it calls itself %.40q", hello.ServerInfo.Name)
	}
	if slices.Compare(release(p.version), release(oldest)) < 0 {
		return fmt.Errorf("its version is %.20q, and Leap needs %s or later", p.version, oldest)
	}
	var list mcp.ListToolsResult
	if err := errors.Join(p.rpc.notify(mcp.MethodNotificationInitialized), p.rpc.ask(mcp.MethodToolsList, args{}, &list)); err != nil {
		return err
	}
	p.tools = map[string]map[string]any{}
	for _, tool := range list.Tools {
		p.tools[tool.Name] = tool.InputSchema.Properties
	}
	for _, need := range needs() {
		names := strings.Fields(need)
		if _, ok := p.tools[names[0]]; !ok {
			return fmt.Errorf("version %s has no tool %s", p.version, names[0])
		}
		for _, name := range names[1:] {
			if !p.takes(names[0], name) {
				return fmt.Errorf("in version %s, %s takes no %s", p.version, names[0], name)
			}
		}
	}
	return nil
}

func release(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]) // what is not a number counts as zero
	return n
}

func (c contract) takes(tool, name string) bool {
	_, ok := c.tools[tool][name]
	return ok
}

// permitted checks that the driver can reach the desktop. It never has it ask for a permission: only Leap does that.
func (p *process) permitted(ctx context.Context) error {
	var may struct{ Accessibility, X11, Atspi *bool } // a Mac says the first, and Linux the others
	if err := p.call(ctx, "check_permissions", args{}, &may); err != nil {
		return err
	}
	switch no := func(b *bool) bool { return b != nil && !*b }; {
	case no(may.Accessibility):
		return errors.New("cua-driver lacks Leap's Accessibility permission; switch Leap on in System Settings > Privacy & Security > Accessibility, and try again")
	case no(may.X11), no(may.Atspi):
		return errors.New("cua-driver cannot reach the display or its accessibility bus; run `leap daemon restart` inside your X11 session")
	}
	return nil
}

// A failure is an answer of the driver's that is not a success. It holds only a
// code, since the driver's own words may repeat a secret that it was to enter.
type failure struct {
	code    string
	refused bool // nothing was done
}

func (f *failure) Error() string { return fmt.Sprintf("cua-driver answered %.40q", f.code) }

// refusedAs reports whether err says that nothing was done, for one of some reasons.
func refusedAs(err error, codes ...string) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.refused && slices.Contains(codes, f.code)
}

func stale(err error) bool { return refusedAs(err, staleCodes()...) }

func staleCodes() []string { return []string{"stale_element_token", "invalid_element_token"} }

// noRoute reports whether the driver has no way to do a thing in the background.
func noRoute(err error) bool { return refusedAs(err, noRouteCodes()...) }

func noRouteCodes() []string {
	return []string{"background_unavailable", "same_pid_keyboard_ambiguity", "window_not_key",
		"window_owner_pid_mismatch"}
}

// call calls a tool and decodes its answer into result, which may be nil. If
// ctx ends first the driver is killed, since nothing else stops a call.
func (p *process) call(ctx context.Context, tool string, in args, result any) error {
	for name, value := range (args{"tree_format": "elements", "prompt": false}) { // not in every release
		if p.takes(tool, name) {
			in[name] = value
		}
	}
	defer context.AfterFunc(ctx, p.kill)()
	var answer mcp.CallToolResult
	if p.rpc.ask(mcp.MethodToolsCall, mcp.CallToolParams{Name: tool, Arguments: in}, &answer) != nil {
		if p.kill(); ctx.Err() != nil {
			return errors.New("cua-driver did not answer")
		}
		return errors.New("cua-driver stopped")
	}
	var outcome struct {
		Status, Code, Effect string
		State                string `json:"execution_state"`
		Refusal              struct{ Code string }
	}
	_ = json.Unmarshal(answer.RawStructuredContent, &outcome) // some failures are only text
	code := cmp.Or(outcome.Refusal.Code, outcome.Code, "error")
	refused := outcome.Status == "refused" || outcome.Effect == "refused"
	switch {
	case answer.IsError || refused:
		refused = refused || outcome.Effect == "none" || slices.Contains(append(noRouteCodes(), staleCodes()...), code)
		return &failure{code, refused && outcome.State != "unknown"}
	case result != nil && json.Unmarshal(answer.RawStructuredContent, result) != nil:
		return &failure{code: "nonsense"}
	}
	return nil
}
