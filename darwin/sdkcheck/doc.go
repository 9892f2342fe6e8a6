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
// What the tests cannot see:
//   - Intel. The description is of arm64, and NSTextAlignmentCenter and
//     NSTextAlignmentRight, for one, have each other's values on amd64.
//   - Which macOS introduced a name, and which framework exports it.
//   - The value of a macro, or whether there is one of that name.
//   - BOOL against a byte, signedness, ownership, and an object's class.
//   - The signature of a block, or of a callback passed as a uintptr.
//   - An enumeration's width. In a method it is taken to be 64 bits; for C
//     functions gaps_test.go lists some, and the others may have 32 or 64.
//   - The full name of an enumeration's member. The description drops the words
//     that the members share, so one is known by its own words and its type's.
package sdkcheck
