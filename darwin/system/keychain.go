package system

import (
	"cmp"
	"fmt"

	"github.com/leap-app/leap/darwin/cf"
)

// Keychain keeps secrets as generic passwords in the login keychain. The other
// keychain, for data protection, refuses apps that Apple has not provisioned.
//
// A call may wait while the system asks the person to unlock or allow.
type Keychain struct {
	s       *System
	service string
}

// Keychain returns the secrets of one service. A secret's reference is its account.
func (s *System) Keychain(service string) *Keychain { return &Keychain{s, service} }

// do runs one call. query makes the dictionary that names the secret, with more keys and values in turn.
func (k *Keychain) do(ref string, call func(sc *cf.Scope, query func(more ...cf.Ref) cf.Ref) int32) (err error) {
	c := &k.s.c.Keychain
	k.s.lib.With(func(sc *cf.Scope) {
		status := call(sc, func(more ...cf.Ref) cf.Ref {
			return sc.Dictionary(append(more, c.Class, c.Password, c.Service, sc.String(k.service), c.Account, sc.String(ref))...)
		})
		if status != 0 {
			err = fmt.Errorf("%s (Keychain error %d)", cmp.Or(sc.Text(sc.Own(c.Explain(status, 0))), "it failed"), status)
		}
	})
	return err
}

func ignoring(harmless, status int32) int32 {
	if status == harmless {
		return 0
	}
	return status
}

// Available reports whether the keychain can be searched. It never prompts.
func (k *Keychain) Available() bool {
	return k.do("probe", func(_ *cf.Scope, query func(...cf.Ref) cf.Ref) int32 {
		return ignoring(itemNotFound, k.s.c.Keychain.Find(query(), nil))
	}) == nil
}

// Set adds a secret, or replaces it in place so that a failure keeps the old one.
func (k *Keychain) Set(ref, value string) error {
	c := &k.s.c.Keychain
	return k.do(ref, func(sc *cf.Scope, query func(...cf.Ref) cf.Ref) int32 {
		data := sc.Data([]byte(value))
		status := c.Add(query(c.Value, data), nil)
		switch {
		case status != itemExists:
			return status
		case value == "": // an update to nothing reports success and changes nothing
			if status = c.Delete(query()); status != 0 {
				return status
			}
			return c.Add(query(c.Value, data), nil)
		}
		return c.Update(query(), sc.Dictionary(c.Value, data))
	})
}

// Get returns a secret.
func (k *Keychain) Get(ref string) (value string, err error) {
	c := &k.s.c.Keychain
	err = k.do(ref, func(sc *cf.Scope, query func(...cf.Ref) cf.Ref) int32 {
		var data cf.Ref
		status := c.Find(query(c.WantData, sc.Bool(true)), &data)
		if status == 0 {
			value = string(sc.Bytes(sc.Own(data)))
		}
		return status
	})
	return value, err
}

// Delete removes a secret. One that is not there is no error.
func (k *Keychain) Delete(ref string) error {
	return k.do(ref, func(_ *cf.Scope, query func(...cf.Ref) cf.Ref) int32 {
		return ignoring(itemNotFound, k.s.c.Keychain.Delete(query()))
	})
}
