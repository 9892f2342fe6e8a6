.PHONY: build run demo test quick lint bench setup clean

export CGO_ENABLED := 0
SETUP   := resources/scripts/setup
DESKTOP := resources/scripts/desktop

build: ## bin/leap, with the benchmark and the demo
	go build -o bin/ ./cmd/...

run: ## start the app on this desktop; with no display, the demo
ifdef DISPLAY
	@$(SETUP) run
	@$(MAKE) --no-print-directory build
	bin/leap daemon restart
	bin/leap doctor
	@echo 'Teach it something: bin/leap teach "what you are about to do"'
else
	@$(MAKE) --no-print-directory demo
endif

demo: ## teach and replay on the practice page
	@$(SETUP) run
	@$(MAKE) --no-print-directory build
	$(if $(DISPLAY),,$(DESKTOP) )bin/leap-demo

setup: ## install all that the tests need
	@$(SETUP) test

# One package at a time: the desktop tests should not share two cores with a compiler.
test: setup ## every test, those on a real desktop too
	go test -p 1 -count=1 -timeout 20m ./...

quick: ## the tests that need no desktop
	go test $$(go list ./... | grep -v /e2e)

lint:
	@$(SETUP) lint
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	go tool staticcheck ./...
	shellcheck .ci/run resources/scripts/*

bench: ## measure replay on a private desktop
	@$(SETUP) run
	@$(MAKE) --no-print-directory build
	$(DESKTOP) bin/leap-bench replay

clean:
	rm -rf bin .cache
