package app

// knownSecrets keeps the vault's values in memory, so that they can be kept out of prompts. The zero value is ready.
type knownSecrets struct{}
