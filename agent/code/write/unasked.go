package write

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Mode says what becomes of a write that nobody is asked about. A greater one is stricter.
type Mode int

// The modes.
const (
	Enabled Mode = iota
	DryRun
	Disabled
)

// ParseMode reads a mode's name, in any case. No name means Enabled.
func ParseMode(name string) (Mode, error) {
	i := slices.Index([]string{"", "enabled", "dry_run", "disabled"}, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Disabled, fmt.Errorf("%q is no write mode; use enabled, dry_run or disabled", name)
	}
	return Mode(max(i-1, 0)), nil
}

// Unchanged returns the error that Replace would for a file that has changed or is read-only, and writes nothing.
func (s Snapshot) Unchanged() error {
	_, err := s.again()
	return err
}

// Whole returns an error if a new body looks like only a part of a file: it is
// empty, is under a fifth of an old one of over 1,000 bytes, or has gained a placeholder.
func Whole(before, after string) error {
	switch {
	case strings.TrimSpace(after) == "":
		return errors.New("the new content is empty")
	case len(before) > 1000 && 5*len(after) < len(before):
		return fmt.Errorf("the new content is %d%% of the file's size, and so is likely cut short", 100*len(after)/len(before))
	}
	const what = `(?:file|code|functions?|methods?|class|implementation|content|lines)`
	placeholder := regexp.MustCompile(`(?im)\[ *implement(?: [^\]\n]*)?\]|your code here|< *unchanged *>|(?:\.\.\.|…) *\((?:unchanged|rest|omitted)\b[^)\n]*\)` +
		`|(?:rest|remainder) of (?:the )?` + what + ` (?:is |remains |stays )?(?:unchanged|omitted|the same|as before)` +
		`|(?://|#|/\*|<!--|--|^) *(?:\.\.\.|…) *(?:(?:the )?rest of|(?:existing|remaining|previous|other) ` + what + `|unchanged|same as before)` +
		`|` + what + ` omitted for brevity|<data-\w{6} from=|continued in (?:the |my )?next (?:message|reply|response)|^\W*let me know if you (?:need|want|would like) (?:anything|any other|more|further|me to)`)
	had := map[string]int{}
	for _, phrase := range placeholder.FindAllString(before, -1) {
		had[phrase]++
	}
	for _, phrase := range placeholder.FindAllString(after, -1) {
		if had[phrase]--; had[phrase] < 0 {
			return fmt.Errorf("the new content has the placeholder %q in place of text", Clip(phrase, 60))
		}
	}
	// Where lines have gone, a new remark about what is not there is a placeholder however it is worded.
	const gone = 5
	if strings.Count(before, "\n")-strings.Count(after, "\n") >= gone {
		remark := regexp.MustCompile(`(?im)^[ \t]*(?:(?://|#|/\*|<!--|--|;|\[|\(|\.\.\.|…).*(?:unchanged|the same|same as|as before|rest of|remaining|omitted|truncated|so on|snip|elided)\b.*` +
			`|(?://|#|/\*|<!--|--)? *(?:\.\.\.|…) *(?:\*/|-->)?)$`)
		for _, line := range remark.FindAllString(after, -1) {
			if strings.Count(after, line) > strings.Count(before, line) {
				return fmt.Errorf("the new content has the placeholder %q in place of text", Clip(strings.TrimSpace(line), 60))
			}
		}
	}
	return nil
}

// EndLike gives a new body the old one's final newline, or its lack. A body that replaces none gets one.
func EndLike(before, after string) string {
	switch bare := strings.TrimRight(after, "\n"); {
	case before != "" && !strings.HasSuffix(before, "\n"):
		return bare
	case bare == after:
		return after + "\n"
	}
	return after
}
