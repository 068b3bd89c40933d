# Every command and every flag of release 0.1.0. Only standard output and the exit status are promised.
show() {
    echo "\$ trajdb $*"
    trajdb "$@" 2>messages || echo "exit status $?"
}
# JSON goes on one line, so that it is compared as JSON.
show_json() {
    show "$@" | sed -z 's/\n/ /2g'
    echo
}

show ingest days.csv --threads 1 --device cpu
show ingest days.csv
# A new database may have a later format version.
show info | sed -E '3s/^(([^,]*,){7})[0-9]+/\1VERSION/'
show_json info --format json | sed -E 's/("format_version": ?)[0-9]+/\1"VERSION"/'
show list
show_json list music-01 --format json
show export music-01 art-01
show_json export art-02 --format json
show_json export art-02 --format geojson
show check
printf 'music-01\nart-01\n' >two.ids
show list --ids two.ids --skip-damaged
show list --bbox 16.39,48.2,16.4,48.22
show list --since 2024-06-01 --until 2024-09-01
show export --keyword opera --keyword music --ids two.ids

for measure in sts hausdorff frechet dtw lcss edr; do
    show topk --query music-01 -k 3 --measure $measure
    show compare music-01 music-30 --measure $measure --format csv
done
show topk --queries two.ids -k 2 --alpha 0.3 --max-dist 2km --no-idf
show topk --all -k 1 --no-prune --kernel fused --gpu-memory 256MiB --device auto
show topk --all -k 1 --shard 1/2
show topk --query music-01 --threshold 0.9 --measure lcss --eps 500m
show topk --query music-01 --bbox 16.39,48.2,16.4,48.22 --since 2024-01-01 --until 2025-01-01 --keyword art
show_json topk --query music-01 -k 2 --format json
show_json topk --query music-01 -k 1 --format geojson
show_json compare music-01 art-01 --alpha 1 --max-dist 3mi --format json
show topk --query music-01 -k 1 --stats --device cpu
tail -n 1 messages | python3 -c 'import json, sys; print(json.dumps({k: type(v).__name__ for k, v in json.load(sys.stdin).items()}))'
show topk --query music-01 -k 2 --output best.csv
cat best.csv
show topk --query music-01 -k 2 -o best.html
grep -ci '^<!doctype html>' best.html
show topk --query music-01 -k 2 --format table | tr -s ' ' ,
show join --threshold 0.5
show join -k 2 --measure frechet
show join --threshold 2km --measure hausdorff --shard 0/2
show matrix
show matrix --ids two.ids --measure dtw -o scores.npy
cksum scores.npy
cat scores.npy.ids
show selftest matmul sort pi --size 64 --seed 3 --device cpu --format csv | cut -d, -f1-2

printf 'who;day;y;x;when;kind;note\nann;1;48.2;16.37;03.04.2024 10:00;opera;Caf\xe9\nann;1;48.21;16.38;03.04.2024 10:20;art;\n' >own.csv
printf 'ann;1;48.22;16.39;03.04.2024 14:00;park;\nann;1;0;0;03.04.2024 14:01;;\nann;1;north;16;03.04.2024 14:02;;\n' >>own.csv
reading=(--id who,day --lat y --lon x --time when --time-format '%d.%m.%Y %H:%M' --keywords kind --text note
    --encoding latin1 --split-gap 1h --min-points 2 --skip-bad --skip-zero)
show topk --query-file own.csv -k 2 "${reading[@]}"
show --db other.db ingest own.csv "${reading[@]}"
printf 'bob,x,1712138400,"48.2,16.3"\nbob,y,1712224800,"48.3,16.4"\n' |
    show --db other.db ingest - --columns id,-,t,where --time t --time-format unix --position where --split-every day
printf 'id,line\nroute,"LINESTRING(16.36 48.2,16.37 48.21)"\n' | show --db other.db ingest - --geometry line
TRAJDB_DB=other.db show export
show join --with other.db -k 2

printf 'id,lat,lon\nart-01,48.2,16.4\n' >changed.csv
show ingest changed.csv
show ingest changed.csv --append
show export art-01
show ingest changed.csv --replace
show export art-01
show delete art-02 --ids two.ids
show list

show topk --query nobody
show delete nobody
show --db none.db info
show topk --no-such-flag
show --version | sed -E "s/[0-9]+(\.[0-9]+){2}.*/VERSION/"
show -h | grep -c 'topk' | sed 's/^[1-9][0-9]*$/the help names topk/'
