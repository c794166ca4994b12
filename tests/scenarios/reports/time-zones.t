On a random history, sreport agrees with sacct in each period, also as clocks change and in zones between the hours.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ cat >history.py <<EOF
  > import random, time
  > random.seed(5)
  > local = lambda instant: time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(instant))
  > print("JobID|User|Account|State|Submit|Start|End|ElapsedRaw|AllocCPUS|NodeList")
  > for id in range(1, 3001):
  >     start = random.choice([1616803200, 1617321600, 1633046400, 1635552000]) + random.randrange(3 * 86400)
  >     for state in ["REQUEUED"] * random.choice([0, 0, 1]) + ["COMPLETED"]:
  >         length = random.randrange(40000)
  >         times = [local(start), local(start), local(start + length), length]
  >         print(id, f"user{id % 7}", f"account{id % 3}", state, *times, random.randint(1, 8), "n1", sep="|")
  >         start += length + 7200
  > EOF
  $ export TZ=Europe/Berlin; python3 history.py >jobs.txt
  $ cut -d'|' -f1-7,9- jobs.txt >vague.txt; sluice import --dry-run vague.txt 2>&1 | grep -o 'the hour that came twice'
  the hour that came twice
  $ sluice import -q jobs.txt
  $ total() { sreport -nP -t Seconds cluster AccountUtilizationByUser Format=Used "$@" | head -1; }
  $ (($(total Start=2021-01-01 End=2022-01-01) == $(awk -F'|' '{sum += $8 * $9} END {print sum}' jobs.txt)))
  $ compare() {
  >   diff <(sreport -nP -t Seconds cluster UserUtilizationByAccount Start=$1 End=$2 Format=Login,Account,Used | sort) \
  >     <(sacct -aDXTnP -S $1 -E $2 -o User,Account,CPUTimeRAW | awk -F'|' '$3 {sum[$1 "|" $2] += $3} END {for (key in sum) print key "|" sum[key]}' | sort)
  >   (($(total Start=$1 End=$2) == $(sreport -nP -t Seconds cluster Utilization Start=$1 End=$2 Format=Allocated)))
  >   sreport user top Start=$1 End=$2 | grep -o '[0-9]* secs'
  > }
  $ compare 2021-03-28 2021-03-29; compare 2021-10-31 2021-11-01; compare 2021-10-31T01:00 2021-10-31T04:00
  82800 secs
  90000 secs
  14400 secs
  $ TZ=Australia/Lord_Howe; compare 2021-04-04 2021-04-05; compare 2021-10-03 2021-10-04
  88200 secs
  84600 secs
  $ TZ=Asia/Kolkata; compare 2021-03-28T05:00 2021-03-28T06:00; TZ=Asia/Kathmandu; compare 2021-03-28 2021-10-31
  3600 secs
  18748800 secs
