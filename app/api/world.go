package api

import "context"

// WorldPlace is what the world model knows of an app, or of one web origin in it.
type WorldPlace struct {
	App     string        `json:"app"`
	Name    string        `json:"name,omitempty"`
	Origin  string        `json:"origin,omitempty"`
	Actions []WorldAction `json:"actions"` // least understood first
	Ambient []WorldEffect `json:"ambient"` // what changes by itself
}

// WorldAction is what is known of one action.
type WorldAction struct {
	Verb    string        `json:"verb"`
	Role    string        `json:"role,omitempty"`
	Label   string        `json:"label,omitempty"`
	Seen    int           `json:"seen"`
	Effects []WorldEffect `json:"effects"` // likeliest first
	// Usual and Slow are seconds until its last effect; absent if not known.
	Usual float64 `json:"usual_s,omitempty"`
	Slow  float64 `json:"slow_s,omitempty"`
	// Understood is from 0 to 1, and Why says what keeps it low, if anything does.
	Understood float64 `json:"understood"`
	Why        string  `json:"why,omitempty"`
}

// WorldEffect is something that follows an action, or changes by itself.
type WorldEffect struct {
	Kind string `json:"kind"`
	// Shape is its text without numbers and values; absent until it has recurred.
	Shape  string  `json:"shape,omitempty"`
	Chance float64 `json:"chance,omitempty"`
}

// World says what is known of the places that an app's id or name, or an origin, means; of all if it is empty.
func (c *Client) World(ctx context.Context, app string) ([]WorldPlace, error) {
	return call[[]WorldPlace](ctx, c, "world/show", app)
}

// ForgetWorld erases what is known of the places that World would return.
func (c *Client) ForgetWorld(ctx context.Context, app string) error {
	return c.do(ctx, "world/forget", app)
}
