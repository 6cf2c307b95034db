export const SPAR = {
  name: "spar",
  description: "Independent AI reviewers check a branch in parallel, and a gate says whether it may be merged.",
  epilogue: 'Start with "spar init", then "spar run". "spar status" always names the next command.',
};
