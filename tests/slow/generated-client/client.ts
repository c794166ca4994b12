// Submits a job and reads it, through nothing but what the generator made of the OpenAPI document.
import * as api from "./api.js";

declare const process: { argv: string[]; cwd(): string };
const [url, token] = process.argv.slice(2);
api.defaults.baseUrl = url;
api.defaults.headers = { "X-SLURM-USER-TOKEN": token };

const submitted = await api.slurmV0045PostJobSubmit({
  job: {
    name: "generated",
    script: "#!/bin/sh\necho $GREETING\nexit 3\n",
    environment: ["GREETING=hello"],
    current_working_directory: process.cwd(),
    time_limit: { set: true, number: 5 },
  },
});
const id = String(submitted.data.job_id);

let job: api.V0044JobInfo;
do {
  await new Promise((done) => setTimeout(done, 100));
  job = (await api.slurmV0044GetJob(id)).data.jobs[0];
} while (job.job_state?.join() !== "FAILED");
console.log(job.job_id, job.name, job.user_name, job.time_limit?.number, job.exit_code?.return_code?.number);

const missing = await api.slurmV0045GetJob("99");
console.log(missing.status, missing.data.errors?.[0].error);
