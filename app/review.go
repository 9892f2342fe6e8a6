package app

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/vault"
)

// EditSkill applies a review. If any part of it is wrong, nothing changes.
func (a *App) EditSkill(c api.Caller, edit api.SkillEdit) (api.Skill, error) {
	was, err := a.load(edit.Skill)
	if err != nil {
		return api.Skill{}, err
	}
	s, err := a.load(edit.Skill) // a copy to change
	if err != nil {
		return api.Skill{}, err
	}
	names, err := apply(s, edit)
	switch {
	case err != nil:
		return api.Skill{}, failure(api.Usage, "%v", err)
	case s.Name != was.Name && a.library.Has(s.Name):
		return api.Skill{}, failure(api.Usage, "there is a skill called %s already; choose another name", s.Name)
	case s.Name == was.Name && s.Hash() == was.Hash():
		return a.describe(was)
	}
	// A secret stays bound, and its stored value follows it, only while it goes to the same place.
	var follow []string
	for _, p := range was.Parameters {
		to := s.Param(cmp.Or(names[p.Name], p.Name))
		if !p.Secret() || to == nil {
			continue
		}
		if bound, err := a.store.Bound(was.Name, p.Name, secretPlace(s, to.Name)); err != nil {
			return api.Skill{}, err
		} else if bound {
			follow = append(follow, p.Name)
		}
	}
	if s.Name != was.Name {
		if err := a.moveVersions(was.Name, s.Name); err != nil {
			return api.Skill{}, err
		}
	}
	saved, err := a.install(s, func(name string) bool {
		return slices.ContainsFunc(follow, func(old string) bool { return cmp.Or(names[old], old) == name })
	}, "edited in review of "+was.Name)
	if err != nil {
		return saved, err
	}
	if err := a.moveSecrets(c, was.Name, s.Name, follow, names); err != nil || s.Name == was.Name {
		return saved, err
	}
	err = a.movePictures(was.Name, s.Name)
	a.illustrate(s, saved.Steps)
	return saved, errors.Join(err, a.store.RenameTrajectories(was.Name, s.Name), a.DeleteSkill(was.Name))
}

// apply changes a skill, and returns its parameters' new names by their old ones.
func apply(s *skill.Skill, edit api.SkillEdit) (names map[string]string, err error) {
	names = map[string]string{}
	for _, change := range edit.Parameters {
		p := s.Param(change.Parameter)
		if p == nil {
			return nil, errors.New(s.Name + " has no parameter " + skill.Quote(change.Parameter))
		}
		if change.Example != nil {
			value, err := p.Normalize(*change.Example)
			if err != nil {
				return nil, err
			}
			p.Example = &value
		}
		if change.Pinned != nil {
			p.Pinned = *change.Pinned
		}
		if change.Name != "" && change.Name != p.Name {
			names[p.Name] = cmp.Or(skill.Identifier(change.Name), change.Name)
		}
	}
	for i := range s.Steps {
		if slices.Contains(edit.Confirm, i+1) {
			s.Steps[i].Doubt = ""
		}
	}
	if err := s.DeleteSteps(edit.Delete); err != nil {
		return nil, err
	}
	s.RenameParams(names)
	if name := strings.TrimSpace(edit.Name); name != "" && name != s.Name {
		if s.Description == skill.Phrase(s.Name) { // it had no goal, so its name was all that described it
			s.Description, s.Triggers = skill.Phrase(name), []string{strings.ToLower(skill.Phrase(name))}
		}
		if s.Name = name; skill.CheckName(name) != nil {
			s.Name = cmp.Or(skill.Slug(name), name)
		}
	}
	return names, s.Validate()
}

// moveSecrets moves the stored values of parameters to where a renamed skill or parameter looks for them.
func (a *App) moveSecrets(c api.Caller, from, to string, parameters []string, names map[string]string) error {
	values := map[string]string{}
	var old []string
	for _, name := range parameters {
		ref, target := secretRef(from, name), secretRef(to, cmp.Or(names[name], name))
		if ref == target {
			continue
		}
		if value, err := a.vault.Get(ref); err == nil {
			values[target], old = value, append(old, ref)
		} else if !errors.Is(err, vault.ErrNotFound) {
			return err
		}
	}
	cfg, err := a.files.Load(c.Env)
	for ref, value := range values {
		if err == nil {
			err = a.vault.Set(ref, value, cfg.String(config.VaultStore) == "file")
		}
	}
	for _, ref := range old {
		if _, reused := values[ref]; err == nil && !reused {
			err = a.vault.Delete(ref)
		}
	}
	return err
}
