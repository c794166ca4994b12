// The replies of /sluice/v1, as the OpenAPI document describes them. Times are seconds since 1970, and 0 if unset.

export interface Identity {
  user: string;
  admin: boolean;
  operator: boolean;
  coordinator: boolean;
  cluster: string;
  now: number;
}

export interface Job {
  job_id: number;
  display_id: string;
  array_job_id: number;
  name: string;
  user: string;
  account: string;
  qos: string;
  partition: string;
  state: string;
  reason: string;
  held: boolean;
  priority: number;
  tasks: number;
  cpus: number;
  gpus: number;
  node_count: number;
  nodes: string;
  time_limit: number;
  submit_time: number;
  start_time: number;
  end_time: number;
}

export interface JobDetail {
  job: Job;
  in_queue: boolean;
  whole_array: boolean;
  explanation: string;
  elapsed: number;
  memory: number;
  exit_code: number;
  signal: number;
  restarts: number;
  command: string;
  work_dir: string;
  comment: string;
  output_path: string;
  error_path: string;
}

export interface Step {
  id: string;
  name: string;
  state: string;
  nodes: string;
  tasks: number;
  elapsed: number;
  cpu_seconds: number;
  memory_bytes: number;
  exit_code: number;
  signal: number;
}

export interface JobSteps {
  steps: Step[];
  step_count: number;
  measured: boolean;
  cpu_seconds: number;
  core_seconds: number;
  memory_bytes: number;
  held_memory_bytes: number;
}

export interface OutputPiece {
  text: string;
  offset: number;
  next_offset: number;
  ended: boolean;
}

export interface Node {
  name: string;
  state: string;
  partitions: string[];
  unit: string;
  cpus: number;
  allocated_cpus: number;
  memory: number;
  allocated_memory: number;
  gpus: number;
  allocated_gpus: number;
  load: number;
  features: string[];
  reason: string;
  reason_user: string;
  reason_time: number;
}

export interface NodeList {
  nodes: Node[];
}

/** Pairs of a first and a last index into Plan.nodes. */
export type NodeRanges = number[];

export interface PlannedJob {
  job: Job;
  ranges: NodeRanges;
  whole_nodes: boolean;
}

export interface Reservation {
  name: string;
  start_time: number;
  end_time: number;
  maintenance: boolean;
  nodes: string;
  ranges: NodeRanges;
}

export interface Plan {
  nodes: { name: string; cpus: number; out_of_service: boolean; partitions: string[] }[];
  jobs: PlannedJob[];
  reservations: Reservation[];
  cut_short: boolean;
}

export interface Usage {
  times: number[];
  resources: string[];
  capacity: number[];
  series: { name: string; values: number[] }[];
  others: number[];
}

export interface Waits {
  times: number[];
  started: number[];
  median: number[];
  ninetieth: number[];
  overall_median: number;
  overall_ninetieth: number;
  cut_short: boolean;
}

export interface Share {
  id: number;
  parent: number;
  account: string;
  user: string;
  partition: string;
  shares: number;
  usage: number;
  factor: number;
}

export interface ShareList {
  shares: Share[];
}

export type Outcome = "pending" | "passed" | "failed" | "error" | "skipped" | "cancelled";

export interface Check {
  name: string;
  active: boolean;
  gates: boolean;
  when: string[];
  condition: "ok" | "failing" | "erring" | "broken" | "suspended";
  nodes: number;
  passing: number;
  failing: number;
  erring: number;
  runs: { job_id: number; nodes: string; outcome: Outcome; message: string; submit_time: number }[];
}

export interface NodeHealth {
  name: string;
  state: string;
  reason: string;
  outlook: string;
  holds: { owner: string; cause: string; reason: string; since: number }[];
  findings: { check: string; outcome: Outcome; message: string }[];
  history: { time: number; text: string }[];
}

export interface Health {
  healing: number;
  max_healing: number;
  checks: Check[];
  nodes: NodeHealth[];
}
