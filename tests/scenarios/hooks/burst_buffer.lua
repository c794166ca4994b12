-- Each function notes its call in area/calls.JOB. A file area/MOOD.FUNCTION.JOB makes it fail, wait or be busy.
local area = os.getenv("SLURM_CONF"):match(".*/") .. "area/"

local function exists(name)
  local file = io.open(area .. name)
  return file ~= nil and file:close()
end

local function step(name, job, detail)
  local calls = io.open(area .. "calls." .. job, "a")
  calls:write(name, detail and " " .. detail or "", "\n")
  calls:close()
  local call = "." .. name .. "." .. job
  if exists("wait" .. call) then
    os.execute(("cd %s; echo $$ >pid%s; while [ -e wait%s ]; do sleep 0.1; done"):format(area, call, call))
  end
  if exists("crash" .. call) then os.exit(1) end
  if exists("fail" .. call) then return slurm.ERROR, "no luck" end
  if os.remove(area .. "busy" .. call) then return slurm.SUCCESS, slurm.SLURM_BB_BUSY end
  return slurm.SUCCESS
end

local function directive(script) return io.open(script):read("a"):match("#BB_LUA[^\n]*") end

function slurm_bb_pools()
  return slurm.SUCCESS, '{"pools": [{"id": "fast", "quantity": 10, "granularity": 1024}]}'
end

function slurm_bb_job_process(script, uid, gid, job)
  if directive(script):find("loop") then while true do end end
  if directive(script):find("forbidden") then return slurm.ERROR, job.user_name .. " may not" end
  return slurm.SUCCESS
end

function slurm_bb_setup(job, uid, gid, pool, size, script, info) return step("setup", job, pool .. " " .. size) end
function slurm_bb_data_in(job, script) return step("data_in", job, directive(script)) end
function slurm_bb_test_data_in(job) return step("test_data_in", job) end
function slurm_bb_real_size(job) return step("real_size", job), exists("grow." .. job) and "4096" or nil end

function slurm_bb_paths(job, script, paths)
  io.open(paths, "w"):write("BUFFER=/fast/", job, "\n"):close()
  return step("paths", job)
end

function slurm_bb_pre_run(job, script, uid, gid, info) return step("pre_run", job, info.nodes) end
function slurm_bb_post_run(job, script, uid, gid, info) return step("post_run", job, info.exit_code >> 8) end
function slurm_bb_data_out(job) return step("data_out", job) end
function slurm_bb_test_data_out(job) return step("test_data_out", job) end
function slurm_bb_job_teardown(job, script, hurry) return step("teardown", job, hurry) end
function slurm_bb_get_status(uid, gid, ...) return slurm.SUCCESS, table.concat({...}, "+") .. "\n" end
