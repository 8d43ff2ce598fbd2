format: 2
title: The note is too short
component: kept
when: {framework: [kept], gfx: [gfx803]}
symptom: The note has one word.
links: ["https://example.org/2"]
doubt: Nobody has read it.
changes:
  - edit: {files: [note.txt], find: new, after: " and longer"}
  - delete: [unused.txt]
  - build_env: {KEPT_BUILD: "1"}
  - run_env: {KEPT_RUN: "1"}
checks:
  - {files: [note.txt], contains: longer}
