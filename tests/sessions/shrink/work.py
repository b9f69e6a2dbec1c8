"""An invented conversation with what real ones have."""

from tests.talk import Talk

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PICTURE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}


def output(name, lines=200):
    return "".join(f"{name} line {number} <é> & 🙂\r\n" for number in range(lines))


def read(talk, name, **arguments):
    path, text = f"/code/app/{name}", output(name)
    call = talk.call("Read", {"file_path": path} | arguments)
    talk.add("progress", data={"type": "hook_progress", "command": "notify"})
    talk.result(call, text, toolUseResult={"file": {"filePath": path, "content": text}})
    return call


def shell(talk, command, text):
    call = talk.call("Bash", {"command": command})
    talk.result(call, text)
    return call


def chat(talk, rounds=3):
    for number in range(rounds):
        talk.round(f"And then {number}?", f"Then {number}.")
    return talk


def working_day(cwd="/code/app"):
    talk = Talk(cwd)
    talk.user("Why is <checkout> slow?")
    talk.assistant([{"type": "thinking", "thinking": "Perhaps the index.", "signature": "c2ln"}])
    talk.tool("TaskCreate", {"subject": "Add the index"}, "Task #1 created")
    read(talk, "cart.py")
    talk.assistant("Two things at once.", message_id="msg_both")
    first = talk.call("Grep", {"pattern": "orders"}, message_id="msg_both")
    fork = talk.last
    second = talk.call("mcp__db__explain", {"sql": output("sql")}, message_id="msg_both")
    talk.result(second, [{"type": "text", "text": output("plan")}, PICTURE])
    talk.result(first, output("grep"), parent=fork)
    talk.assistant("The orders table has no index. " * 40)
    talk.user("Add it.")
    talk.tool("Write", {"file_path": "/code/app/index.sql", "content": output("ddl")}, "Written.")
    talk.tool("Bash", {"command": "make test"}, output("failure"), is_error=True)
    talk.assistant("Done.")
    chat(talk)
    talk.user("Look at the log.")
    read(talk, "server.log")
    talk.assistant("All is well.")
    return talk
