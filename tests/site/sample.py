"""A small wiki with one of everything."""

HOSTILE = """<img src=x onerror=alert(1)></script><b>{{ 7*7 }}{% raw %}"'&"""

_LOGS = {
    "2026-03-02": """\
# Daily Log: 2026-03-02

## Sessions

### Session (09:15) - Token lifetimes

**Decisions Made:**
- Refresh tokens last 30 days, said the quokka.
- Sessions live in Redis.

### Session (10:00)

FLUSH_OK - Nothing worth saving

### Session (10:30)

FLUSH_ERROR: timed out
""",
    "2026-04-12": f"""\
### Session (14:30) - Rotation rotation rotation

**Decisions Made:**
- Rotate the refresh token on each use.
- Sessions live in Postgres.
- {HOSTILE}

```sql
select 1
```
""",
}

_ARTICLES = {
    "concepts/token-rotation": """\
---
title: Token rotation
summary: Why refresh tokens are single-use.
aliases: [Revolving credentials]
tags: [auth, Security]
sources: [daily/2026-03-02.md, daily/2026-04-12.md]
created: 2026-03-02
updated: 2026-04-12
---

# Token rotation

Use it once. The old one is dropped from [[concepts/session-store]] at once. Done.[^Rotate]

## Key Points

- Refresh tokens rotate on every use.[^Rotate]

```sql
select 1
```

[^select]

## History

- 2026-03-02 to 2026-04-12: Refresh tokens last a fortnightly while.[^30 days]

## Related Concepts

- [[concepts/session-store]] — holds the tokens

## Sources

- [[daily/2026-04-12]] — wombat entry

[^Rotate]: [[daily/2026-04-12]], 14:30: "Rotate the refresh token on each use"
[^select]: [[daily/2026-04-12]], 14:30: "select 1"
[^30 days]: [[daily/2026-03-02]], 09:15: "last 30 days, said the quokka"
""",
    "concepts/session-store": """\
---
title: Session store
tags: [auth, storage]
created: 2026-03-02
updated: 2026-03-02
---

Where sessions are kept.

## Key Points

- Sessions are kept in Redis.[^Redis]
- **Disputed:** Sessions are kept in Postgres.[^Postgres]

[^Redis]: [[daily/2026-03-02]], 09:15: "Sessions live in Redis"
[^Postgres]: [[daily/2026-04-12]], 14:30: "Sessions live in Postgres"
""",
    "concepts/logout": "---\ntags: [auth, security]\n---\n# Logout\n\nIt clears [[session-store]].",
    "connections/expiry": """\
---
title: Everything expires
connects: [concepts/logout, concepts/session-store]
created: 2025-12-30
---
Both end a session.
""",
    "qa/why": "---\ntitle: Why rotate?\nfiled: 2026-04-13\n---\nSee [[Token rotation]].",
    "concepts/sketch": "---\ntitle: Platypus sketch\nstatus: draft\n---\n- Echidna notes.",
    "concepts/old-name": "---\nredirect: concepts/token-rotation\n---\n",
    "concepts/russian": "# Маршрутизация\n\nТаблица маршрутов обновляется при подключении.",
    "concepts/chinese": "# 缓存策略\n\n我们使用数据库连接池来减少延迟。",
    "concepts/hostile": f"""\
---
title: Hostile {HOSTILE}
summary: {HOSTILE}
aliases:
  - {HOSTILE}
tags:
  - {HOSTILE}
updated: 2026-04-14
---
Hostile {HOSTILE} [[logout|{HOSTILE}]] [run](javascript:alert(1)) <javascript:alert(1)>
$\\text{{<script>alert(1)</script>}} \\href{{javascript:alert(1)}}{{x}}$

## {HOSTILE}

```{HOSTILE}
{HOSTILE}
```
""",
    "concepts/markdown": """\
# Markdown

Go to [[hostile]], [[nowhere]] or https://example.com/a_(b). ==Marked==, $x^2$.[^own]

![far away](https://example.com/far.png)

> [!warning]- Folded *title*
> Inside.

| a | b |
|---|---|
| [[logout\\|out]] | a_very_long_word_that_does_not_fit_on_the_screen_of_any_phone_at_all_really |

- [x] done
- [ ] open

![[session-store#Key Points]]

```python
print("a line that is much too long for the screen of a phone", 1)  # comment
```

```mermaid
graph TD; A-->B
```

[^own]: An ordinary footnote.
""",
}
_CITED = ("Rotate", "select", "30 days", "Redis", "Postgres")


def write_sample(story):
    for date, text in _LOGS.items():
        story.write(f"daily/{date}.md", text)
    wiki = story.wiki()
    passages = [passage for log in wiki.log_heads for passage in wiki.log(log).passages()]
    for name, text in _ARTICLES.items():
        for words in _CITED:
            label = next(passage.id[:8] for passage in passages if words in passage.text)
            text = text.replace(f"[^{words}]", f"[^{label}]")
        story.write(f"knowledge/{name}.md", text)
    return story
