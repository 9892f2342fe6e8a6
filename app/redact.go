package app

import (
	"slices"
	"strings"
	"sync"

	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/app/api"
)

// knownSecrets keeps the vault's values in memory, so that they can be kept out of prompts. The zero value is ready.
type knownSecrets struct {
	mu      sync.Mutex
	changes uint64 // of the vault, when values were read
	whole   bool   // every value could be read
	values  []string
}

// redactor knows the vault's values as they are now, and a caller's variables that are named like secrets.
func (a *App) redactor(c api.Caller) *secret.Redactor {
	k := &a.secrets
	k.mu.Lock()
	defer k.mu.Unlock()
	if changes := a.vault.Changes(); !k.whole || changes != k.changes {
		refs, err := a.vault.Refs()
		k.values, k.changes, k.whole = nil, changes, err == nil
		for _, ref := range refs {
			value, err := a.vault.Get(ref)
			k.values, k.whole = append(k.values, value), k.whole && err == nil
		}
	}
	values := slices.Clone(k.values)
	for _, kv := range c.Env {
		// A short value is a switch or a stand-in, such as "true" or "ollama".
		if name, value, _ := strings.Cut(kv, "="); secret.Named(name) && len(value) >= 8 {
			values = append(values, value)
		}
	}
	return secret.New(values)
}
