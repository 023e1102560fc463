# Each command, and the definitions that it is given. The lookbacks are short and nothing
# reconciles, so no later read can make up for a lost row.
connectivity import erp:
  - apiName: accounts
    importMode: SNAPSHOT
    query: SELECT id, balance FROM account WHERE (SELECT linger())
    primaryKey: [id]
  - apiName: moves
    importMode: APPEND
    query: SELECT id, account, amount, tick FROM move WHERE tick > ? AND (SELECT linger())
    primaryKey: [id]
    incremental: {column: tick, initialValue: -1, lookback: 2, reconcile: false}
  - apiName: events
    importMode: APPEND
    query: SELECT tick, amount FROM event WHERE tick > ? AND (SELECT linger())
    incremental: {column: tick, initialValue: -1, lookback: 2, reconcile: false, insertOnly: true}
  - apiName: parts
    importMode: APPEND
    query: SELECT * FROM part WHERE tick > ? AND (SELECT linger())
    primaryKey: [code]
    incremental: {column: tick, initialValue: -10, lookback: 2, reconcile: false}

transforms put:
  - apiName: branches
    inputs: {accounts: {dataset: accounts}}
    sql: SELECT id % 5 AS branch, sum(balance) AS balance, count(*) AS accounts FROM accounts GROUP BY ALL
  - apiName: cents
    inputs: {events: {dataset: events}}
    sql: SELECT tick, amount * 100 AS cents FROM events
    incremental: {semanticVersion: 1, output: append, requireIncremental: true}
  - apiName: totals
    inputs: {moves: {dataset: moves, key: [account]}}
    sql: SELECT account, sum(amount) AS total, count(*) AS moves FROM moves GROUP BY ALL
    incremental: {semanticVersion: 1, output: mergeAndReplace, key: [account]}

object-types put:
  - apiName: Account
    primaryKey: id
    properties:
      id: {type: long}
      balance: {type: long}
      reading: {type: long}
      alerts: {type: long, writeback: true}
    datasources:
      - {type: dataset, dataset: accounts, propertyMapping: {id: id, balance: balance}}
      - {type: stream, stream: readings, mode: mirror, propertyMapping: {id: id, reading: reading}}
  - apiName: Total
    primaryKey: account
    properties: {account: {type: long}, total: {type: long}, moves: {type: long}}
    datasources:
      - {type: dataset, dataset: totals, propertyMapping: {account: account, total: total, moves: moves}}

# Accounts below 20 never vanish, so the action counts each time that one turns odd.
automations upsert:
  - apiName: odd
    condition: {type: objectSet, objectType: Account, where: id < 20 && balance % 2 != 0, "on": [added]}
    effects:
      - {type: action, set: {alerts: "has(alerts) ? alerts + 1 : 1"}}
      - {type: function, url: RECEIVER, egress: hooks}
