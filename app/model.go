package app

// modelClients keeps what is known of each model's endpoint between requests. The zero value is ready.
type modelClients struct{}
