package assist

import (
	"context"
	"errors"
	"time"
)

// NextTime is how long Next may take.
const NextTime = 3 * time.Second

// Next guesses which of a person's actions, oldest first, they will do again next, and with what chance.
func (h Helper) Next(ctx context.Context, actions []string) (action string, chance float64, err error) {
	var listed []object
	for i, a := range actions {
		listed = append(listed, object{"n": i + 1, "action": h.Redact(a)})
	}
	var answer struct {
		N      int
		Chance float64
	}
	if err := h.ask(ctx, question{within: NextTime, data: object{"actions": listed},
		task:   "These are a person's last actions on their computer, oldest first. Give the n of the one that they will do again next, or 0, and the chance of that from 0 to 1.",
		answer: object{"n": object{"type": "integer"}, "chance": object{"type": "number"}}}, &answer); err != nil {
		return "", 0, err
	}
	if answer.N < 1 || answer.N > len(actions) || answer.Chance <= 0 || answer.Chance > 1 {
		return "", 0, errors.New("the model has no guess")
	}
	return actions[answer.N-1], answer.Chance, nil
}
