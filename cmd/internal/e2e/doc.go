// Package e2e holds the tests that teach and replay on a real desktop. Each is
// judged by the request or the file that results, never by Leap's own report.
package e2e
