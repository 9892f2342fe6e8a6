package assist

import (
	"context"
	"time"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/host/perceive"
)

// JudgeTime is how long a Judge may take over all the doubts of one demonstration.
const JudgeTime = 10 * time.Second

// Judge is a world.Judge that looks at pictures.
type Judge struct {
	Helper
	// Frame returns a PNG of an action's window just before it, with secrets hidden, or nil.
	Frame func(perceive.Entry) []byte
}

// Earlier implements world.Judge. Without both frames it asks nothing.
func (j Judge) Earlier(ctx context.Context, d world.Doubt) (bool, error) {
	var images []llm.Image
	var actions []object
	for _, e := range []perceive.Entry{d.Earlier, d.Later} {
		frame, action := j.Frame(e), object{"did": e.Kind}
		if frame == nil {
			return false, nil
		} else if e.Element != nil {
			action["on"] = j.Redact(string(e.Element.Role) + " " + e.Element.Label)
		}
		images, actions = append(images, llm.Image{Type: "image/png", Data: frame}), append(actions, action)
	}
	var answer struct{ Cause string }
	err := j.ask(ctx, question{within: JudgeTime, images: images,
		task: "A person did two actions, and then an effect was seen. Each picture shows the window just before one action. " +
			"Say which action caused the effect. If you are unsure or see no pictures, say unknown.",
		data:   object{"earlier": actions[0], "later": actions[1], "effect": j.Redact(string(d.Effect.Kind) + " " + d.Effect.Text)},
		answer: object{"cause": object{"type": "string", "enum": []string{"earlier", "later", "unknown"}}}}, &answer)
	return err == nil && answer.Cause == "earlier", err
}
