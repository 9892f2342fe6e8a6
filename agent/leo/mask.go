package leo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/safety/secret"
)

// A mask gives each secret of one request a stand-in, by which it can be put back.
type mask struct {
	redactor *secret.Redactor
	tag      string // tells its stand-ins from those of earlier turns
	secrets  []string
}

// standIn begins with the mark, so that redacting leaves it alone and a check for the mark finds it.
func (m *mask) standIn(i int) string { return fmt.Sprintf("%s‹%s.%d›", secret.Mark, m.tag, i+1) }

func (m *mask) hide(text string) string {
	return m.redactor.Replace(text, func(value string) string {
		i := slices.Index(m.secrets, value)
		if i < 0 {
			i, m.secrets = len(m.secrets), append(m.secrets, value)
		}
		return m.standIn(i)
	})
}

// restore puts the secrets back into the new text of a file. before is the old
// one as it was hidden, and removed names the stand-ins that were taken out on purpose.
func (m *mask) restore(before, after, removed string) (string, error) {
	var pairs, blanks []string
	for i, value := range m.secrets {
		standIn := m.standIn(i)
		if strings.Count(after, standIn) < strings.Count(before, standIn) && !strings.Contains(removed, standIn) {
			return "", envelope.Refuse(envelope.Semantic, "the new content has lost a secret of the file, which %s stands for; keep each stand-in exactly, or name it in a REMOVED header if the task is to take it out", standIn)
		}
		pairs, blanks = append(pairs, standIn, value), append(blanks, standIn, "")
	}
	blank := strings.NewReplacer(blanks...)
	if err := unmarked(blank.Replace(before), blank.Replace(after)); err != nil {
		return "", err
	}
	return strings.NewReplacer(pairs...).Replace(after), nil
}

// unmarked refuses a text that has gained the mark, which stands for a secret that is not known.
func unmarked(before, after string) error {
	if stem := strings.TrimSuffix(secret.Mark, "›"); strings.Count(after, stem) > strings.Count(before, stem) {
		return envelope.Refuse(envelope.Semantic, "%s stands for a secret that was not shown, and would be written in its place; leave that text untouched", secret.Mark)
	}
	return nil
}
