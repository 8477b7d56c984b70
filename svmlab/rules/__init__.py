"""The functions that a suite may name: rules, drivers and callable arguments.

A rule is called as `rule(got, want, *inputs)` and raises `Wrong`. Stored suites name these functions by
module and name, so neither may change once released.
"""
