package app

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

// maxClientName is how many characters of a client's name an approval shows.
const maxClientName = 40

// A call's terms travel in its caller's environment, since that is all that a queued job keeps of it.
const (
	servedBy      = "LEAP_SERVED_BY"
	servedNoInput = "LEAP_SERVED_NO_INPUT"
)

// callerFor returns the caller of a client's call, with an environment that cannot stand in for an approval.
// A notice that runs out is one, and so is the write mode "enabled", so the person's own settings decide those.
func (m *servedSkills) callerFor(client string) api.Caller {
	c := m.caller
	if own, err := m.app.files.Load(nil); err != nil {
		c.Env = nil // the call will fail too, unless the file is mended meanwhile
	} else {
		c.Env = append(slices.Clone(c.Env), config.NoticeTime.Variable()+"="+own.String(config.NoticeTime))
		if mode := own.String(config.LeoWriteMode); mode != "enabled" {
			c.Env = append(c.Env, config.LeoWriteMode.Variable()+"="+mode)
		}
	}
	c.Env = append(c.Env, servedBy+"="+servedClient(client), servedNoInput+"="+strconv.FormatBool(m.noInput))
	return c
}

// servedTerms says in whose name a caller's approvals are asked, and whether they may be. by is empty unless that is an MCP client.
func servedTerms(c api.Caller) (by string, policy safety.Policy) {
	return callerVariable(c, servedBy), safety.Policy{NoInput: callerVariable(c, servedNoInput) == "true"}
}

// servedClient says who wants a run. The name is the client's own choice, so it cannot pass for anything else.
func servedClient(name string) string {
	name = tools.Brief(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || unicode.Is(unicode.Quotation_Mark, r) {
			return ' '
		}
		return r
	}, name), maxClientName)
	if name == "" {
		return "An MCP client"
	}
	return `The MCP client "` + name + `"`
}
