scontrol and sinfo show reservations in Slurm's form.

  $ cluster_up <<EOF
  > NodeName=n[1-3],m2 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=booked Nodes=ALL ReqResv=YES
  > DefMemPerCPU=100
  > Licenses=cad:4
  > EOF
  $ export TZ=UTC
  $ scontrol create res user=alice,bob start=2037-03-04T09:00 duration=90 nodes=n1 licenses=cad flags=daily,purge_comp=7 maxstartdelay=3
  Reservation created: alice_1
  $ scontrol update ReservationName=alice_1 Nodes='n[1,3],m2' Users-=bob Duration+=30 Skip
  Reservation updated.
  $ scontrol show reservation
  ReservationName=alice_1 StartTime=2037-03-05T09:00:00 EndTime=2037-03-05T11:00:00 Duration=02:00:00
     Nodes=m2,n[1,3] NodeCnt=3 CoreCnt=6 Features=(null) PartitionName=(null) Flags=DAILY,SPEC_NODES,PURGE_COMP=00:07:00
     TRES=cpu=6
     AllowedPartitions=(null) QOS=(null)
     Users=alice Groups=(null) Accounts=(null) Licenses=cad:1 State=INACTIVE BurstBuffer=(null)
     MaxStartDelay=00:03:00
  
  $ sinfo -T
  RESV_NAME     STATE           START_TIME             END_TIME     DURATION  NODELIST
  alice_1    INACTIVE  2037-03-05T09:00:00  2037-03-05T11:00:00     02:00:00  m2,n[1,3]

A job that may use either of two runs in the one that has begun, also in a partition that requires one.

  $ scontrol create reservation ReservationName=lab StartTime=now Duration=60 Nodes=n2 Groups=physics Flags=USER_DELETE
  Reservation created: lab
  $ sinfo -h -p main -t resv -o '%N %t %i'; scontrol show node n2 | field State ReservationName
  n2 resv lab
  State=IDLE+RESERVED
  ReservationName=lab
  $ as alice srun -Q -p booked --reservation=alice_1,lab printenv SLURM_JOB_RESERVATION; wait_empty
  lab

A list that an update has set outlasts the controller.

  $ a=$(as alice sbatch --parsable -H -o /dev/null --wrap true); scontrol update JobId=$a ReservationName=alice_1,lab
  $ cluster kill controller; cluster start controller; squeue -h -R lab -o %v
  alice_1,lab
  $ scancel $a

A job whose owner is shut out is held.

  $ b=$(as alice sbatch --parsable -o /dev/null --reservation=alice_1 --wrap true); squeue -h -o '%r %S'
  Reservation 2037-03-05T09:00:00
  $ scontrol update ReservationName=alice_1 Users=bob; squeue -h -o '%T %Q %r'; scancel $b
  Reservation updated.
  PENDING 0 Reservation alice_1 invalid

With USER_DELETE its users may delete it.

  $ as carol scontrol delete ReservationName=lab
  delete_reservation ReservationName=lab: Invalid user id
  [1]
  $ as alice scontrol delete ReservationName=lab; scontrol show reservation lab
  Reservation lab not found
  [1]

Refusals name their cause.

  $ make() { scontrol create reservation StartTime=now Duration=5 Nodes=n2 "$@"; }
  $ make Users=nosuch
  Error creating the reservation: Invalid user id
  scontrol: error: there is no user nosuch
  [1]
  $ make Users=bob BurstBuffer=1TB
  scontrol: error: BurstBuffer is not a supported key of reservations.  No reservation created.
  [1]
  $ make Users=bob Flags=SOON
  scontrol: error: SOON is not a supported flag of reservations.  No reservation created.
  [1]
  $ make Users=bob ReservationName=alice_1
  Error creating the reservation: Duplicate reservation name
  [1]
