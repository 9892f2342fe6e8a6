package app

import (
	"errors"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/vault"
)

// Settings lists the settings as they apply to a caller: all, or the one with a key.
func (a *App) Settings(c api.Caller, key string) ([]api.Setting, error) {
	specs := config.Catalogue()
	if key != "" {
		spec, err := config.Lookup(config.Key(key))
		if err != nil {
			return nil, err
		}
		specs = []config.Spec{spec}
	}
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return nil, err
	}
	var out []api.Setting
	for _, s := range specs {
		def, _ := s.Parse(s.Default)
		out = append(out, api.Setting{Key: string(s.Key), Value: cfg[s.Key].Value, Source: cfg[s.Key].Source, Type: string(s.Type), Default: def, Description: s.Description})
	}
	return out, nil
}

func (a *App) layer(scope string) (string, error) {
	switch scope {
	case "", config.FromProfile:
		return a.files.Profile, nil
	case config.FromUser:
		return a.files.User, nil
	}
	return "", failure(api.Usage, "unknown scope %q; use profile or user", scope)
}

// settingRef is where the value of a secret setting is kept.
func settingRef(key string) string {
	return vault.Scheme + "profile/" + strings.ReplaceAll(key, ".", "/")
}

// SetSetting changes a setting. A secret's value goes to the vault, and its reference to the file.
func (a *App) SetSetting(c api.Caller, change api.SettingChange) (api.Setting, error) {
	a.editing.Lock()
	defer a.editing.Unlock()
	path, err := a.layer(change.Scope)
	if err != nil {
		return api.Setting{}, err
	}
	spec, err := config.Lookup(config.Key(change.Key))
	if err != nil {
		return api.Setting{}, err
	}
	if spec.Type == config.Secret && !strings.HasPrefix(change.Value, vault.Scheme) {
		stored, err := a.SetSecret(c, api.Secret{Ref: settingRef(change.Key), Value: change.Value})
		if err != nil {
			return api.Setting{}, err
		}
		change.Value = stored.Ref
	}
	value, err := spec.Parse(change.Value)
	if err != nil {
		return api.Setting{}, err
	}
	if _, err := config.Set(path, spec.Key, value); err != nil {
		return api.Setting{}, err
	}
	a.stirUpkeep()
	return a.setting(c, change.Key)
}

// UnsetSetting removes a key from a layer. It may be an unknown key that has got into the file.
func (a *App) UnsetSetting(c api.Caller, change api.SettingChange) (api.Setting, error) {
	a.editing.Lock()
	defer a.editing.Unlock()
	path, err := a.layer(change.Scope)
	if err != nil {
		return api.Setting{}, err
	}
	had, err := config.Set(path, config.Key(change.Key), nil)
	if err != nil {
		return api.Setting{}, err
	}
	a.stirUpkeep()
	spec, unknown := config.Lookup(config.Key(change.Key))
	if unknown != nil && had {
		return api.Setting{Key: change.Key}, nil
	}
	if spec.Type == config.Secret && had {
		if err := a.vault.Delete(settingRef(change.Key)); err != nil && !errors.Is(err, vault.ErrNotFound) {
			return api.Setting{}, err
		}
	}
	return a.setting(c, change.Key)
}

func (a *App) setting(c api.Caller, key string) (api.Setting, error) {
	if key == "" {
		return api.Setting{}, failure(api.Usage, "name a key; `leap config keys` lists them all")
	}
	found, err := a.Settings(c, key)
	if err != nil {
		return api.Setting{}, err
	}
	return found[0], nil
}
