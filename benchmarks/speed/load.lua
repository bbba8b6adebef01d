-- Sends one request over and over, and counts the answers that are a 200 and hold the customer.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  correct = 0
  wrk.headers["Authorization"] = "Bearer " .. args[1]
  if args[2] then
    wrk.method, wrk.body = "POST", args[2]
    wrk.headers["Content-Type"] = "application/x-www-form-urlencoded"
  end
end

function response(status, headers, body)
  if status == 200 and body:find('"cus_', 1, true) and body:find('"ana@example.com"', 1, true) then
    correct = correct + 1
  end
end

function done(summary)
  io.write(string.format("correct %d of %d in %d\n", threads[1]:get("correct"), summary.requests, summary.duration))
end
