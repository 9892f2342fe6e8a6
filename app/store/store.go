// Package store is a profile's SQLite database. All of Leap's SQL is here.
package store

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Each file is one version of the schema. A released one is never edited.
//
//go:embed migrations
var migrations embed.FS

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db   *sql.DB
	path string
}

// Open opens or creates a database and brings its schema up to date.
func Open(path string) (*Store, error) { return open(path, "migrations/*.sql") }

func open(path, schema string) (*Store, error) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600) // SQLite gives its other files the same mode
	if err != nil {
		return nil, err
	}
	f.Close()
	// FULL, because the journal must be on disk before a step acts. secure_delete,
	// because what is erased may be a secret.
	options := url.Values{"_pragma": {"busy_timeout(5000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)", "secure_delete(1)"}}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?"+options.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db, path}
	if err := s.migrate(schema); err != nil {
		db.Close()
		return nil, err
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) migrate(schema string) error {
	files, err := fs.Glob(migrations, schema)
	if err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return s.explain(err)
	}
	if version > len(files) {
		return fmt.Errorf("%s has format %d, and this Leap reads up to format %d; update Leap", s.path, version, len(files))
	}
	for ; version < len(files); version++ {
		script, err := migrations.ReadFile(files[version])
		if err != nil {
			return err
		}
		if err := s.write(statement{sql: fmt.Sprintf("%s\nPRAGMA user_version = %d;", script, version+1)}); err != nil {
			return err
		}
	}
	return nil
}

type statement struct {
	sql  string
	args []any
}

func stmt(sql string, args ...any) statement { return statement{sql, args} }

// write runs statements as one transaction.
func (s *Store) write(statements ...statement) error {
	tx, err := s.db.Begin()
	if err != nil {
		return s.explain(err)
	}
	defer tx.Rollback()
	for _, st := range statements {
		if _, err := tx.Exec(st.sql, st.args...); err != nil {
			return s.explain(err)
		}
	}
	return s.explain(tx.Commit())
}

// query returns a value for each row. fields says where a row's columns go.
func query[T any](s *Store, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	rows, err := s.db.Query(sql, args...)
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	out := []T{}
	for rows.Next() {
		var v T
		if err := rows.Scan(fields(&v)...); err != nil {
			return nil, err
		}
		out = append(out, v)
	}
	return out, s.explain(rows.Err())
}

func one[T any](v *T) []any { return []any{v} }

// explain puts SQLite's errors in terms of what to do. A full disk is syscall.ENOSPC.
func (s *Store) explain(err error) error {
	var e *sqlite.Error
	if !errors.As(err, &e) {
		return err
	}
	switch e.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		return &fs.PathError{Op: "write", Path: s.path, Err: syscall.ENOSPC}
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%s cannot be written (%w); check that the disk is not full", s.path, err)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("%s is damaged (%w); restore it, or move it away to start with no history and no trust. Skills are kept apart from it", s.path, err)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

// Check reports whether the database is sound.
func (s *Store) Check() error {
	found, err := query(s, one[string], "PRAGMA quick_check(1)")
	if err == nil && found[0] != "ok" {
		return fmt.Errorf("%s is damaged (%s); restore it, or move it away", s.path, found[0])
	}
	return err
}

// erase removes from the write-ahead log what has been deleted from the database.
func (s *Store) erase() error {
	_, err := s.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	return s.explain(err)
}

func now() int64 { return time.Now().UnixMicro() }

// instant reads a stored time.
type instant struct{ to *time.Time }

func (i instant) Scan(v any) error {
	micros, ok := v.(int64)
	if *i.to = time.UnixMicro(micros); !ok {
		return fmt.Errorf("%v is not a time", v)
	}
	return nil
}
