name: Result from a card
description: Send a smoke test from your AMD card, passed or failed.
title: "Result from a card: "
body:
  - type: markdown
    attributes:
      value: |
        On the machine with the card, run `rocmbuild smoke IMAGE --report > report.md`.
        The report is public once you send it, and may be attached to the release under your user name.
  - type: textarea
    id: report
    attributes:
      label: Report
      description: Paste what `rocmbuild smoke --report` printed, with its block of JSON.
    validations:
      required: true
  - type: textarea
    id: notes
    attributes:
      label: Notes
      description: Anything else, such as what you have run on the card since.
