// Starts Bluesky's own servers, and fills them with the actors of network.py, given as a JSON file.
// Prints the AppView's port and each handle's DID, then serves until it is stopped.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const { TestNetwork } = await import(createRequire(`${process.cwd()}/`).resolve('@atproto/dev-env'))
const actors = JSON.parse(readFileSync(process.argv[2]))
const network = await TestNetwork.create({ dbPostgresSchema: 'entourage' })
const seed = network.getSeedClient()
const { repo, server } = seed.agent.com.atproto

for (const { handle } of actors) {
  await seed.createAccount(handle, { handle, email: `${handle}@example.org`, password: handle })
}
const dids = seed.dids

for (const actor of actors) {
  const did = dids[actor.handle]
  const record = {
    displayName: actor.name ?? undefined,
    description: actor.bio ?? undefined,
    pronouns: actor.pronouns ?? undefined,
    labels: { $type: 'com.atproto.label.defs#selfLabels', values: actor.labels.map((val) => ({ val })) },
  }
  const profile = { repo: did, collection: 'app.bsky.actor.profile', rkey: 'self', record }
  await repo.putRecord(profile, { headers: seed.getHeaders(did) })
  for (const handle of actor.follows) await seed.follow(did, dids[handle])
  for (const handle of actor.blocks) await seed.block(did, dids[handle])
  for (const text of actor.posts) await seed.post(did, text)
}
for (const actor of actors) {
  for (const handle of actor.reposts) {
    await seed.repost(dids[actor.handle], seed.posts[dids[handle]][0].ref)
  }
}
const verifier = dids[actors[0].handle]
for (const { handle, name } of actors.filter((actor) => actor.verified)) {
  await seed.verify(verifier, dids[handle], handle, name)
}
await network.processAll(120_000)
await network.bsky.db.db.updateTable('actor').set({ trustedVerifier: true }).where('did', '=', verifier).execute()
for (const { handle } of actors.filter((actor) => !actor.active)) {
  await server.deactivateAccount({}, { headers: seed.getHeaders(dids[handle]), encoding: 'application/json' })
}
await network.processAll(120_000)
console.log(JSON.stringify({ port: network.bsky.port, dids }))
