sluice simulate replays a log, and needs no cluster. This one is only here to put the commands on the path.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ job() { echo "1 $1 -1 $2 ${5:--1} -1 -1 $3 $4 -1 1 1 1 -1 -1 -1 -1 -1"; } # submit, run, size, limit, allocated
  $ { echo '; MaxProcs: 4'; job 0 100 3 100; job 10 100 4 100; job 20 70 1 80; job 20 10 1 10; } >small.swf
  $ sluice simulate --swf small.swf --policy easy
  Jobs replayed          4
  Jobs skipped           0
  Mean wait              00:00:40
  Longest wait           00:01:30
  Mean bounded slowdown  2.98
  Utilization            97.5%
  $ waits() { sluice simulate --json --swf "$@" | jq -c '[.jobs, .skipped, .mean_wait_s, .max_wait_s]'; }
  $ waits small.swf --policy shortest-first
  [4,0,67.5,180]
  $ sluice simulate --json --swf small.swf | jq -c keys_unsorted
  ["jobs","skipped","mean_wait_s","max_wait_s","mean_bounded_slowdown","utilization"]

Gzip, a pipe, a byte order mark, CRLF, a last line without its end, and jobs out of order make no difference.

  $ gzip -k small.swf; waits small.swf.gz; gzip <small.swf | waits /dev/stdin
  [4,0,40,90]
  [4,0,40,90]
  $ { printf '\xef\xbb\xbf'; sed -n '1p;3,$p' small.swf; echo; sed -n 2p small.swf; } | sed 's/$/\r/' | head -c -2 | waits /dev/stdin
  [4,0,40,90]

The size is field 8, else field 5. A job ends at its limit. Those that cannot run are counted.

  $ { echo '; MaxProcs: 4'; job 0 500 -1 50 4; job 0 10 1 -1 9; job 0 0 1 5; job 0 5 -1 5; job 0 5 5 5; } >odd.swf; waits odd.swf
  [2,3,25,50]
  $ echo '; MaxProcs: 4' | waits /dev/stdin
  [0,0,0,0]

With --conf the jobs go to the default partition, and those that it would never run are skipped.

  $ printf '%s\n' 'NodeName=a[1-2] CPUs=2' 'PartitionName=p Nodes=ALL Default=YES MaxTime=2' DefMemPerCPU=1 >site.conf
  $ waits small.swf --conf site.conf; { tail -n +2 small.swf; job 30 5 1 121; } | waits /dev/stdin --conf site.conf --policy easy
  [4,0,40,90]
  [4,1,40,90]
  $ sed 's/CPUs=2/&\nDownNodes=a2 State=DOWN/' site.conf >down.conf; waits small.swf --conf down.conf
  [2,2,0,0]

The plot is well-formed.

  $ sluice simulate --swf small.swf --plot plot.svg >/dev/null
  $ python3 -c 'import xml.etree.ElementTree as x; print(x.parse("plot.svg").find("{*}text").text)'
  4 jobs on 4 processors: mean wait 40 s, mean bounded slowdown 2.98

Errors name the line.

  $ bad() { { cat small.swf; "$@"; } >bad.swf; sluice simulate --swf bad.swf --plot unmade.svg; }
  $ bad echo 1 2 3; bad job 5 ten 1 1; bad job 5 nan 1 1; bad job -1 5 1 1; bad job 5 1e30 1 1; bad head -c 70000 /dev/zero
  sluice: error: bad.swf:6: a job has 18 fields, and this line has 3
  sluice: error: bad.swf:6: field 4 is not a number: 'ten'
  sluice: error: bad.swf:6: field 4 is not a number: 'nan'
  sluice: error: bad.swf:6: field 2, the submit time, is negative
  sluice: error: bad.swf:6: field 4 is too large: '1e30'
  sluice: error: bad.swf:6: the line exceeds 65536 bytes
  [1]
  $ test ! -e unmade.svg
  $ head -c -12 small.swf.gz >cut.gz; tail -n +2 small.swf >bare.swf; echo '; MaxProcs: many' >many.swf
  $ for log in cut.gz bare.swf many.swf missing.swf .; do sluice simulate --swf $log; done
  sluice: error: cut.gz: the gzip data is cut short
  sluice: error: the log has no "; MaxProcs: N" line; add one, or give --conf
  sluice: error: many.swf:1: MaxProcs must be a number up to 2147483647, not 'many'
  sluice: error: missing.swf: No such file or directory
  sluice: error: .: Is a directory
  [1]
  $ sluice simulate --swf small.swf --plot nowhere/plot.svg
  sluice: error: nowhere/plot.svg: No such file or directory
  [1]
  $ sluice simulate --swf small.swf --policy best
  sluice: error: unknown policy 'best'; there are default, easy and shortest-first
  Usage: sluice simulate --swf FILE [--conf FILE] [--policy POLICY] [--json] [--plot FILE.svg]
  [2]
