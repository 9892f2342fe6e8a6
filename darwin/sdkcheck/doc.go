// Package sdkcheck holds only tests. They compare every table and constant in
// the sdk.go files under darwin with the macOS SDK, as the npm package
// @nativescript/macos-node-api describes it. `make setup` fetches that package;
// nothing in it is run.
//
// A package with a sdk.go exports Tables and is listed in sdk_test.go. Each of
// its constants names Apple's in a trailing comment:
//
//	const (
//		keyTab = 48       // kVK_Tab
//		role   = "AXRole" // macro kAXRoleAttribute
//	)
//
// The description has limits. It is of arm64 only, and does not say which macOS
// introduced a name or which framework exports it. It has no macros, so their
// values go unchecked. It does not tell BOOL from an unsigned byte, nor give an
// enumeration's width. It drops the words that an enumeration's members have in
// common, so a member is recognised by its own words and those of its type.
// Signedness and ownership are not compared, nor is a callback passed as a uintptr.
package sdkcheck
