package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
)

// Production is the environment that every other starts as.
const Production = "prod"

// Environments plans and applies the policy's working models.
type Environments struct {
	Gate    *gate.Gate
	Run     Runner
	Planned func(*Plan) error // is given the plan before anything is built
}

var validName = regexp.MustCompile(`^\w[\w.-]*$`)

// A step is the working models, and an environment that they are to be built in.
type step struct {
	plan    *Plan
	working set
	all     ledger.Environments
}

func (e Environments) prepare(ctx context.Context, name string) (s step, err error) {
	if !validName.MatchString(name) {
		return s, problem.New("%q is not an environment's name", name).Try("use letters, digits, _ and -; to compare two paths, give both")
	}
	if s.working, err = working(ctx, e.Gate, e.Run); err != nil {
		return s, err
	}
	err = e.Gate.OnCall(ctx, true, func(service oncall.Service) error {
		return service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) { s.all, err = tx.Environments(); return err })
	})
	if err != nil {
		return s, err
	}
	if err := e.checkNew(name, s.all); err != nil {
		return s, err
	}
	if s.plan, err = plan(e.Gate, set{models: cmp.Or(s.all[name], s.all[Production]).Models()}, s.working); err == nil {
		s.plan.Environment = name
	}
	return s, err
}

// checkNew looks twice at a name that nothing has been applied in, since it may be a slip.
func (e Environments) checkNew(name string, all ledger.Environments) error {
	if all[name] != nil || name == Production {
		return nil
	}
	known := slices.Sorted(maps.Keys(all))
	if all[Production] == nil {
		known = append(known, Production)
	}
	if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		return problem.New("the environment %s differs from %s only in letter case", name, known[i]).Try("write %s, or choose another name", known[i])
	}
	if found, err := read(e.Gate, ".", name); err == nil && len(found.models) > 0 {
		return problem.At(name, "this is a path to models, and no environment has that name").
			Try("to compare it, give the old models first, as in feedgate plan HEAD %s; for a new environment, choose another name", name)
	}
	if e.Gate.Warn != nil {
		e.Gate.Warn(problem.New("nothing has been applied in %s, so it is a new environment that starts as %s", name, Production).
			Try("if you meant one that exists: %s", problem.Suggest(name, known)))
	}
	return nil
}

// Plan compares the working models with those applied in an environment.
func (e Environments) Plan(ctx context.Context, name string) (*Plan, error) {
	s, err := e.prepare(ctx, name)
	return s.plan, err
}

// Apply builds what the plan lists, and then records the working models as the environment's.
// With recordOnly it builds nothing, for an environment that is built already.
func (e Environments) Apply(ctx context.Context, name string, recordOnly bool) error {
	s, err := e.prepare(ctx, name)
	if err != nil {
		return err
	}
	return e.apply(ctx, name, s, recordOnly)
}

// Promote applies to one environment exactly what was applied in another.
func (e Environments) Promote(ctx context.Context, from, to string) error {
	s, err := e.prepare(ctx, to)
	again := "run feedgate env apply " + from + ", check the result, and promote again"
	switch source := s.all[from]; {
	case err != nil:
		return err
	case source == nil && len(s.all) > 0:
		return problem.New("nothing has been applied in %s", from).Try("those applied are %s; or %s", strings.Join(slices.Sorted(maps.Keys(s.all)), ", "), again)
	case source == nil:
		return problem.New("nothing has been applied in %s", from).Try("%s", again)
	case source.Fingerprint != ledger.NewEnvironment(s.working.models).Fingerprint:
		return problem.New("the working models have changed since they were applied in %s", from).Try("%s", again)
	case s.all.Fingerprint(to) != source.Others[to] && s.all.Fingerprint(to) != source.Fingerprint:
		return problem.New("%s has changed since %s was applied", to, from).Try("take in its changes, %s", again)
	}
	return e.apply(ctx, to, s, false)
}

func (e Environments) apply(ctx context.Context, name string, s step, recordOnly bool) error {
	command, err := buildCommand(e.Gate.Policy.Models.Build, name, s.plan.Rebuild)
	if err != nil && !recordOnly {
		return problem.At(e.Gate.Policy.Place("models", "build"), "%w", err)
	}
	// The ledger is opened first, so that a build is not run that could never be recorded.
	return e.Gate.OnCall(ctx, false, func(service oncall.Service) error {
		if err := e.Planned(s.plan); err != nil {
			return err
		}
		if len(s.plan.Rebuild) > 0 && !recordOnly { // given an empty list, dbt would build everything
			if err := e.Run(ctx, e.Gate.Policy.Dir(), command); err != nil {
				return fmt.Errorf("%w: %w", ErrBuildFailed, err)
			}
		}
		return service.Ledger.Update(context.WithoutCancel(ctx), func(tx *ledger.Tx) error {
			now, err := tx.Environments()
			if err != nil {
				return err
			}
			applied := ledger.NewEnvironment(s.working.models)
			if now.Fingerprint(name) != s.all.Fingerprint(name) && now.Fingerprint(name) != applied.Fingerprint {
				return problem.New("someone else applied %s during this build, so this one was not recorded", name).Try("the two builds may have mixed; rebuild %s in full", name)
			}
			applied.At = e.Gate.Now().UTC()
			for other := range s.all {
				applied.Others[other] = s.all.Fingerprint(other)
			}
			return tx.SaveEnvironment(name, applied)
		})
	})
}

// ErrBuildFailed is in the error for a build command that failed.
var ErrBuildFailed = errors.New("the build failed")

// buildCommand fills in {env}, and gives each model an argument of its own at {models}. What is not placed goes at the end.
func buildCommand(template []string, environment string, models []string) (command []string, err error) {
	if template, err = expand(template); err != nil {
		return nil, err
	}
	if len(template) == 0 {
		return nil, problem.New("[models] has no build command").Try(`add build = ["dbt", "run", "--target", "{env}", "--select", "{models}"]`)
	}
	if i := slices.IndexFunc(models, func(name string) bool { return strings.HasPrefix(name, "-") }); i >= 0 {
		return nil, problem.New("the model %s would be taken for a flag", models[i]).Try("rename it")
	}
	if !slices.Contains(template, "{models}") {
		if !strings.Contains(strings.Join(template, " "), "{env}") {
			template = append(template, "{env}")
		}
		template = append(template, "{models}")
	}
	for _, arg := range template {
		if arg == "{models}" {
			command = append(command, models...)
		} else {
			command = append(command, strings.ReplaceAll(arg, "{env}", environment))
		}
	}
	return command, nil
}
