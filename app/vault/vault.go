// Package vault keeps a profile's secrets, which everything else knows only by
// their secret:// references.
//
// A value goes to the system's keyring if there is one. Otherwise it is sealed
// with AES-GCM under a key in a file beside it, which keeps it out of sight in
// a copied or searched file but not from someone who can read the folder.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/leap-app/leap/app/atomicfile"
)

const (
	// Scheme begins every reference.
	Scheme = "secret://"
	// MaxValue is the most bytes that a secret may have.
	MaxValue = 16 << 10
	format   = 1
)

// ErrNotFound means that the vault has no such secret.
var ErrNotFound = errors.New("no such secret")

// Keyring is a system's store for secrets.
type Keyring interface {
	Available() bool
	Set(ref, value string) error
	Get(ref string) (string, error)
	Delete(ref string) error
}

// Vault is the secrets of one profile. It is safe for concurrent use.
type Vault struct {
	Dir     string
	Keyring Keyring // may be nil
	mu      sync.Mutex

	changes atomic.Uint64
}

// Changes counts the changes made through this Vault, so that a copy of its values can tell when it is stale.
func (v *Vault) Changes() uint64 { return v.changes.Load() }

// index is vault.json. It lists every secret, also those in the keyring.
type index struct {
	Format  int              `json:"format"`
	Secrets map[string]entry `json:"secrets"`
}

type entry struct {
	Sealed []byte `json:"sealed,omitempty"` // nonce and ciphertext; nil if it is in the keyring
}

// Ref returns the full reference for a name such as "bank/pin", or checks one that is already full.
func Ref(name string) (string, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(name, Scheme), "profile/")
	if !regexp.MustCompile(`^[\pL\pN\pM_][\pL\pN\pM_./@-]{0,199}$`).MatchString(path) {
		return "", errors.New("a secret's name has letters, digits and _ . / @ -, such as bank/pin or secret://profile/bank/pin")
	}
	return Scheme + "profile/" + path, nil
}

func (v *Vault) path() string { return filepath.Join(v.Dir, "vault.json") }

func (v *Vault) load() (index, error) {
	ix := index{Format: format}
	data, err := os.ReadFile(v.path())
	if err == nil {
		// A newer format may have another shape, and is not for that damaged.
		if err = json.Unmarshal(data, &ix); err != nil && ix.Format <= format {
			return ix, fmt.Errorf("%s is damaged (%w); restore it, or move it away and set the secrets again", v.path(), err)
		}
	}
	if ix.Format > format {
		return ix, fmt.Errorf("%s has format %d, and this Leap reads up to format %d; update Leap", v.path(), ix.Format, format)
	}
	if ix.Secrets == nil {
		ix.Secrets = map[string]entry{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return ix, err
}

func (v *Vault) save(ix index) error {
	defer v.changes.Add(1)
	data, err := json.MarshalIndent(ix, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(v.path(), data)
}

// cipher makes a key only while nothing is sealed, so a lost key is reported and not replaced.
func (v *Vault) cipher(ix index) (cipher.AEAD, error) {
	path := filepath.Join(v.Dir, "vault.key")
	key, err := os.ReadFile(path)
	lost := errors.Is(err, fs.ErrNotExist) || err == nil && len(key) != 32
	if lost && !slices.ContainsFunc(slices.Collect(maps.Values(ix.Secrets)), func(e entry) bool { return e.Sealed != nil }) {
		key = make([]byte, 32)
		rand.Read(key)
		if err := atomicfile.Write(path, key); err != nil {
			return nil, err
		}
	} else if lost || err != nil {
		return nil, fmt.Errorf("the vault's key %s is missing or damaged; restore it, or delete the secrets and set them again", path)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Set stores a secret: in the keyring if there is one and inFile is false.
func (v *Vault) Set(ref, value string, inFile bool) error {
	if len(value) > MaxValue {
		return fmt.Errorf("a secret has at most %d KiB", MaxValue>>10)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	ix, err := v.load()
	if err != nil {
		return err
	}
	old, had := ix.Secrets[ref]
	var e entry
	if !inFile && v.HasKeyring() {
		if err := v.Keyring.Set(ref, value); err != nil {
			return fmt.Errorf("the keyring refused the secret (%w); unlock it, or run `leap config set vault.store file`", err)
		}
	} else {
		aead, err := v.cipher(ix)
		if err != nil {
			return err
		}
		e.Sealed = aead.Seal(nil, nil, []byte(value), []byte(ref))
	}
	ix.Secrets[ref] = e
	if err := v.save(ix); err != nil {
		return err
	}
	if had && old.Sealed == nil && e.Sealed != nil && v.HasKeyring() {
		return v.Keyring.Delete(ref)
	}
	return nil
}

// HasKeyring reports whether the system has a keyring to use.
func (v *Vault) HasKeyring() bool { return v.Keyring != nil && v.Keyring.Available() }

// Get returns a secret.
func (v *Vault) Get(ref string) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	ix, err := v.load()
	e, ok := ix.Secrets[ref]
	switch {
	case err != nil:
		return "", err
	case !ok:
		return "", fmt.Errorf("%w: %s; store it with `leap config secret set %[2]s`", ErrNotFound, ref)
	case e.Sealed == nil && !v.HasKeyring():
		return "", fmt.Errorf("%s is in the system's keyring, which is not running; start it, or set the secret again", ref)
	case e.Sealed == nil:
		value, err := v.Keyring.Get(ref)
		if err != nil {
			return "", fmt.Errorf("the keyring did not give %s (%w); unlock it, or set the secret again", ref, err)
		}
		return value, nil
	}
	aead, err := v.cipher(ix)
	if err != nil {
		return "", err
	}
	value, err := aead.Open(nil, nil, e.Sealed, []byte(ref))
	if err != nil {
		return "", fmt.Errorf("%s is damaged or was sealed with another key; set it again", ref)
	}
	return string(value), nil
}

// Delete removes a secret.
func (v *Vault) Delete(ref string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	ix, err := v.load()
	e, ok := ix.Secrets[ref]
	switch {
	case err != nil:
		return err
	case !ok:
		return fmt.Errorf("%w: %s; see `leap config secret list`", ErrNotFound, ref)
	case e.Sealed == nil && v.HasKeyring():
		if err := v.Keyring.Delete(ref); err != nil {
			return fmt.Errorf("the keyring did not remove %s (%w); unlock it and try again", ref, err)
		}
	}
	delete(ix.Secrets, ref)
	return v.save(ix)
}

// Refs lists the references in order.
func (v *Vault) Refs() ([]string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	ix, err := v.load()
	return slices.Sorted(maps.Keys(ix.Secrets)), err
}
