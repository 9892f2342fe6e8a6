package skill

import (
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// MustCommit reports whether a step has to be treated as one that cannot be
// undone. Every press, key and drop is, unless all that followed it in the
// demonstration was navigation or editing. Its wording can only add to that.
func (st *Step) MustCommit() bool {
	if st.Risk(nil) != "" {
		return true
	}
	switch st.Do {
	case Fill, Choose, Tick, Select, Read, Open, Keypad:
		return false
	case Type, Drag:
		return true
	case Key:
		if st.Key == host.Escape || st.Key == host.SelectAll || st.Key.Moves() || st.Key == host.Copy {
			return false
		}
	}
	switch {
	case st.Expects(Writes) || st.Expects(Closes) || st.Expects(Clears) || st.Expects(Gone):
		return true
	case st.Do == Press && st.Target != nil && (st.Target.Role == host.PageTab || st.Target.Role == host.Link && st.Expects(Page)):
		return false
	case st.Into != "" && len(st.Expect) == 0:
		return false
	}
	// A button that leads to another page may have submitted this one.
	return !st.Expects(Fields) || st.Expects(Page) || st.Expects(Shows)
}

// Unchecked reports whether step i commits with nothing to show for it: it
// expects nothing itself, and no later step in its app expects a message or a file.
func (s *Skill) Unchecked(i int) bool {
	st := &s.Steps[i]
	return st.Commits && len(st.Expect) == 0 && !st.Echoed && !slices.ContainsFunc(s.Steps[i+1:], func(later Step) bool {
		return later.In.App == st.In.App && later.Commits && (later.Expects(Shows) || later.Expects(Writes))
	})
}

// Expects reports whether a sign must follow the step.
func (st *Step) Expects(sign Sign) bool {
	return slices.ContainsFunc(st.Expect, func(e Expect) bool { return e.Sign == sign })
}

// Risk returns "deletes", "pays" or "sends" if the wording of a step says that
// it does, and otherwise "". v supplies labels that are parameters.
func (st *Step) Risk(v Values) string {
	var wording string
	switch st.Do {
	case Key:
		if _, name := st.Key.Split(); name == "delete" || st.Key == "mod+backspace" {
			return "deletes"
		}
		if st.Key == "mod+return" {
			return "sends"
		}
	case Press, Menu:
		if st.Target != nil {
			wording = st.Target.Label.Expand(v)
			if slices.ContainsFunc(st.Target.Where, func(c Cell) bool { return c.Is == st.Target.Label }) {
				wording = "" // a record's name, and not what the control does
			}
			for _, label := range st.Target.Also {
				wording += " " + label.Expand(v)
			}
			if st.Target.Icon != "" {
				wording += " " + st.Target.Icon
			}
		}
		for _, item := range st.Path {
			wording += " " + item.Expand(v)
		}
	case Drag:
		if st.To != nil {
			wording = st.To.Label.Expand(v)
		}
	default:
		return ""
	}
	// A bland "OK", or a Return, is judged by what the app said afterwards.
	var outcome string
	for _, e := range st.Expect {
		if e.Sign == Shows {
			outcome += " " + e.Text.Words()
		}
	}
	for _, r := range []struct{ risk, asks, tells string }{
		{"deletes", "delete remove erase discard destroy trash wipe purge uninstall revoke löschen entfernen supprimer eliminar borrar excluir elimina удалить 删除 刪除 削除 삭제", "deleted removed erased"},
		{"pays", "pay buy purchase checkout transfer donate subscribe withdraw refund place_order order_now bezahlen kaufen payer acheter pagar comprar оплатить купить 支付 付款 购买 購入 결제", "paid payment charged purchased transferred"},
		{"sends", "send post publish tweet reply invite senden envoyer enviar invia отправить 发送 發送 送信 보내기", "sent posted published"},
	} {
		if mentions(wording, r.asks) || mentions(outcome, r.tells) {
			return r.risk
		}
	}
	return ""
}

// mentions reports whether text has one of the words, which are separated by
// spaces; an underscore stands for a space within one.
func mentions(text, list string) bool {
	padded := "_" + Identifier(text) + "_"
	return slices.ContainsFunc(strings.Fields(list), func(w string) bool {
		unspaced := []rune(w)[0] >= 0x2e80
		return strings.Contains(padded, "_"+w+"_") || unspaced && strings.Contains(padded, w)
	})
}
