# Usage: counting-reviewer.sh PROMPT LOG
# Logs the bytes of its prompt and of the diff in it, and reports the first line of head/ that is marked as a bug.
echo "$(wc -c < "$1") $(sed -n '/^diff --git /,$p' "$1" | wc -c)" >> "$2"
reviewer=$(dirname "$0")/instant-reviewer.sh
place=$(grep -rn '^// BUG' head | cut -d: -f1,2 | head -n 1)
[ -n "$place" ] || exec sh "$reviewer" "$1"

exec sh "$reviewer" "$1" /dev/stdin <<END
[{"id":"F1","proposed_class":"defect","angle":"premises","location":"$place","claim":"The line is marked as a bug.",
"failure_scenario":"It goes wrong as marked.","evidence":"The mark.","link_kind":"criterion","link":"AC-1",
"introduced_by_change":"yes","regression":"no","check_impact":"none","confidence":"high"}]
END
