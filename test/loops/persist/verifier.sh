# A verifier that decides by reading head/. Usage: verifier.sh PROMPT NAME CONTROL_FOLDER
# AC-n is met if head/ has the file AC-n.txt. Marks in any file make it say more:
#   "OBJECTION a,b AC-1: why"   those reviewers fail AC-1          "BUG: claim"  everyone reports a defect
#   "SLOP a,b: claim"           they list it in a clean-up review  "ASK: claim"  a asks a requirement question
# In the control folder, "quota-NAME" or "quota-NAME-KIND" puts it out of quota, and "before-NAME-KIND" is a script
# that it runs first, once. KIND is a criterion's id, "final" or "slop". Such a script may set $rechecks, $denied to a defect that is still there, or
# $extra to a finding. With "unsure-NAME" it votes unknown, and with "sees-NAME" it says that each earlier defect is still there.
prompt=$1 name=$2 control=$3

head= ids= kind= report= rechecks= extra= denied=
while IFS= read -r line; do
  case $line in
    "- Head commit: "*) head=${line#*: } head=${head%% *} ;;
    "- Verdicts on: "*) ids=${line#*: } kind=$ids ;;
    *'Add `standpoint_report`'*) report='"standpoint_report":{"checked":true,"detail":"tried it"},' ;;
    "# Clean-up criteria") kind=slop ;;
    *"hold together?") kind=final ;;
    "## Diff") break ;;
  esac
done < "$prompt"

echo "$name $kind" >> "$control/reviews"
if [ -e "$control/quota-$name" ] || [ -e "$control/quota-$name-$kind" ]; then
  echo "You have hit your usage limit. Try again at 9:39 AM." >&2
  exit 1
fi
if [ -e "$control/before-$name-$kind" ]; then
  mv "$control/before-$name-$kind" "$control/ran-$name-$kind"
  . "$control/ran-$name-$kind"
fi

me="\([a-z],\)*$name\(,[a-z]\)*"
# One search spares the others where there are no marks, as in most reviews.
grep -rqE 'OBJECTION |^(BUG|SLOP|ASK)' head && marked=yes || marked=

verdict_on() {
  verdict=pass
  case $1 in
    AC-*)
      [ -n "$marked" ] && reason=$(grep -rh -m1 "OBJECTION $me $1: " head) && verdict=fail reason=${reason#*: } || reason="$1.txt is there"
      [ -e "head/$1.txt" ] || verdict=fail reason="$1.txt is missing" ;;
    *)
      claim=$(grep -A1 -F "the defect $1." "$prompt" | sed -n '2s/^[^ ]* //p')
      grep -rqF "BUG: $claim" head && verdict=fail reason="it is still there" || reason="it is gone"
      [ ! -e "$control/sees-$name" ] && [ "$1" != "$denied" ] || verdict=fail reason="it is still there" ;;
  esac
  [ ! -e "$control/unsure-$name" ] || verdict=unknown reason="I cannot tell"
  verdicts="$verdicts,{\"criterion\":\"$1\",\"verdict\":\"$verdict\",\"reason\":\"$reason\"}"
}

report_marks() {
  [ -n "$marked" ] || return 0
  while IFS=: read -r file number _ claim; do
    [ -n "$file" ] || continue
    count=$((count + 1)) claim=${claim# }
    findings="$findings,{\"id\":\"F$count\",\"proposed_class\":\"$1\",\"angle\":\"premises\",
      \"location\":\"$file:$number\",\"claim\":\"$claim\",\"failure_scenario\":\"$claim\",\"evidence\":\"\",
      \"link_kind\":\"criterion\",\"link\":\"AC-1\",\"introduced_by_change\":\"yes\",\"regression\":\"no\",
      \"check_impact\":\"none\",\"confidence\":\"high\"}"
  done <<MARKS
$(grep -rn "^$2: " head)
MARKS
}

verdicts= findings=${extra:+,$extra} count=0 angles=
for id in $ids; do verdict_on "${id%,}"; done
if [ "$kind" = slop ]; then report_marks defect "SLOP $me"; else report_marks defect BUG; fi
if [ "$name" = a ]; then report_marks requirement-question ASK; fi
for angle in requirement-counterexample side-effects design premises check-validity; do
  angles="$angles,{\"angle\":\"$angle\",\"result\":\"read the files\"}"
done

printf '{"reviewed_head":"%s","angles_checked":[%s],"angles_unchecked":[],"limits":"",%s' "$head" "${angles#,}" "$report"
[ -z "$rechecks" ] || printf '"rechecks":[%s],' "$rechecks"
[ -z "$verdicts" ] || printf '"criteria_verdicts":[%s],' "${verdicts#,}"
[ -n "$findings" ] && verdict=blocking_findings || verdict=no_blocking_findings
printf '"verdict":"%s","findings":[%s]}\n' "$verdict" "${findings#,}"
