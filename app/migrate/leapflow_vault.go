package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fernet/fernet-go"

	"github.com/leap-app/leap/app/vault"
)

// minToken is the length of a Fernet token of one block. The library panics at a shorter one that is signed.
const minToken = 100

// readVault opens each secret of a folder's vault.json with its vault.key.
func (r *reader) readVault(dir string) {
	path := filepath.Join(dir, "vault.json")
	if !exists(path) {
		return
	}
	var records map[string]json.RawMessage
	data, err := readText(path)
	if err == nil {
		err = decodeJSON(data, &records)
	}
	if err == nil && len(records) > maxEntries {
		err = fmt.Errorf("it has more than %d secrets", maxEntries)
	}
	if err != nil {
		r.fail(KindSecret, r.short(path), err)
		return
	}
	text, _ := readText(filepath.Join(dir, "vault.key")) // without it, each secret is reported
	key, _ := fernet.DecodeKey(strings.TrimSpace(string(text)))
	for _, from := range slices.Sorted(maps.Keys(records)) {
		secret := Secret{From: from}
		if secret.Value, err = unseal(records[from], key); err == nil {
			secret.Ref, err = fitRef(from)
		}
		switch {
		case err != nil:
			r.fail(KindSecret, from, err)
		case secret.Value == "":
			r.leave(KindSecret, from, "it is empty")
		default:
			r.vault[from], r.Secrets = secret, append(r.Secrets, secret)
		}
	}
}

// unseal checks a record's signature, and decrypts it whatever its age. The key may be nil.
func unseal(record []byte, key *fernet.Key) (string, error) {
	var sealed struct{ Value string }
	_ = json.Unmarshal(record, &sealed) // then it has no token
	token, ok := strings.CutPrefix(sealed.Value, "enc:fernet:")
	switch {
	case !ok || len(token) < minToken || strings.ContainsAny(token, "\r\n") || strings.Count(token, "=") > 2:
		return "", errors.New("its value is not a Fernet token")
	case key == nil:
		return "", errors.New("the vault.key beside it is missing or damaged")
	}
	plain := fernet.VerifyAndDecrypt([]byte(token), 0, []*fernet.Key{key})
	if plain == nil {
		return "", errors.New("it is damaged, or was sealed with another vault.key")
	}
	return string(plain), nil
}

// fitRef returns Leap's reference for one of LeapFlow's. Leap's vault is the profile's, and reads
// secret://global/x as global/x. Nothing goes under skills/, from where a run would type it.
func fitRef(ref string) (string, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(ref, vault.Scheme), "profile/")
	if strings.HasPrefix(path, "skills/") {
		path = "leapflow/" + path
	}
	return vault.Ref(vault.Scheme + "profile/" + regexp.MustCompile(`^[./@-]|[^\pL\pN\pM_./@-]`).ReplaceAllString(path, "_"))
}
