export const SPAR = {
  name: "spar",
  description: `Independent AI reviewers check a branch in parallel, and a gate says whether it may be merged.

Every day:
  spar run      Have the branch reviewed
  spar status   See what is open, and the next command
  spar triage   Close a finding
  spar gate     Ask whether the branch may be merged
  spar push     Share the review with your team and CI`,
  epilogue: 'New here? "spar demo" shows a whole review, and "spar init" sets up your reviewers.',
};
