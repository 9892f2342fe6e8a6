package vault

import (
	"errors"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/zalando/go-keyring"
)

// unlockTime is how long a person gets to answer the keyring's own prompt.
const unlockTime = time.Minute

// SecretService is the freedesktop.org keyring. Its value names the profile's entries there.
type SecretService string

// Available implements Keyring.
func (SecretService) Available() bool {
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return false
	}
	defer conn.Close()
	var running []string
	return conn.Auth(nil) == nil && conn.Hello() == nil &&
		conn.BusObject().Call("org.freedesktop.DBus.ListNames", 0).Store(&running) == nil && slices.Contains(running, "org.freedesktop.secrets")
}

// Set implements Keyring.
func (s SecretService) Set(ref, value string) error {
	_, err := bounded(func() (string, error) { return "", keyring.Set(string(s), ref, value) })
	return err
}

// Get implements Keyring.
func (s SecretService) Get(ref string) (string, error) {
	return bounded(func() (string, error) { return keyring.Get(string(s), ref) })
}

// Delete implements Keyring.
func (s SecretService) Delete(ref string) error {
	_, err := bounded(func() (string, error) { return "", keyring.Delete(string(s), ref) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// bounded puts a time limit on a call of go-keyring, which has none.
func bounded(call func() (string, error)) (string, error) {
	type result struct {
		value string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(unlockTime):
		return "", errors.New("it did not answer")
	}
}
