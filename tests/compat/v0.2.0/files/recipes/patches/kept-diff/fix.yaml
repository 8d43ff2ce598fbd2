format: 2
title: The note is out of date
component: kept
when: {framework: [kept], gfx: [gfx803]}
symptom: The note says "old".
links: ["https://example.org/1"]
changes:
  - diff: note.diff
checks:
  - {files: [note.txt], contains: new, lacks: old}
