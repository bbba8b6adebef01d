from tests.support.node import needs_node, run_node
from tests.twins.zendesk.desk import ANA, MARIA

SCRIPT = """
import {Readable} from "node:stream";
import zendesk from "node-zendesk";
const env = process.env;
const endpointUri = env.ZENDESK_BASE_URL + "/api/v2";
const client = zendesk.createClient({username: env.ZENDESK_EMAIL, token: env.ZENDESK_API_KEY, endpointUri});
const bearer = zendesk.createClient({token: env.ZENDESK_API_KEY, oauth: true, endpointUri});
const file = Readable.from([Buffer.from("Receipt")]);
const upload = (await client.attachments.upload(file, {filename: "a.txt", binary: true})).upload;
const comment = {body: "Hi", uploads: [upload.token]};
const ticket = (await client.tickets.create({ticket: {subject: "Cancel", requester_id: 101, comment}})).result;
await client.tickets.update(ticket.id, {ticket: {status: "solved", assignee_id: 201, comment: {body: "Done"}}});
const rows = Array.from({length: 100}, () => ({description: "Bulk"}));
const job = (await client.tickets.createMany({tickets: rows})).result.job_status;
const comments = await client.tickets.getComments(ticket.id);
console.log(JSON.stringify({
  ticket: (await bearer.tickets.show(ticket.id)).result,
  comments: comments.map(each => [each.body, each.attachments.map(file => file.size)]),
  job: (await client.jobstatuses.show(job.id)).result.job_status.status,
  listed: (await client.tickets.list()).length,
  found: (await client.search.query("type:ticket status:solved")).result.map(each => each.id),
  organization: (await client.organizations.create({organization: {name: "Acme"}})).result.name,
  user: (await client.users.createOrUpdate({user: {name: "Anna", email: "ana@example.com"}})).result.id,
  missing: await client.tickets.show(999).catch(error => error.message),
}));
"""


@needs_node
def test_node_zendesk_drives_the_twin(desk):
    got = run_node(SCRIPT, desk.world.env)
    ticket = got.pop("ticket")
    assert (ticket["status"], ticket["assignee_id"], "404" in got.pop("missing")) == ("solved", MARIA, True)
    comments = [["Hi", [7]], ["Done", []]]
    assert got == {
        "comments": comments,
        "job": "completed",
        "listed": 101,
        "found": [1],
        "organization": "Acme",
        "user": ANA,
    }
