"""What each fault does to the delivery that it hits."""

import asyncio
from collections.abc import Awaitable, Callable

from greenroom_relay.courier import Courier
from greenroom_relay.faults.board import Fired, fault_data


async def duplicate(courier: Courier, fired: Fired) -> None:
    await courier.deliver(fault="duplicate")
    if not courier.arrived:  # the app is down, and would get nothing but the vendor's retry
        await courier.await_quiet()
    await courier.send_copy(fault="duplicate")


async def duplicate_at_once(courier: Courier, fired: Fired) -> None:
    await asyncio.gather(courier.deliver(fault="duplicate_at_once"), courier.send_copy(fault="duplicate_at_once"))


async def drop(courier: Courier, fired: Fired) -> None:
    """The app never gets it, and the vendor does not try again."""
    courier.discard(fault="drop")


async def delay(courier: Courier, fired: Fired) -> None:
    """It comes `hold` late, and others pass it. The app is not quiet meanwhile."""
    courier.step_aside()
    await asyncio.sleep(fired.spec.hold)
    await courier.deliver(fault="delay")


async def reorder(courier: Courier, fired: Fired) -> None:
    """It comes once the app has dealt with `behind` later ones, or else after `hold`. The scenario goes on."""

    def overtaken() -> bool:
        return courier.overtaken >= fired.spec.behind

    with courier.hold():
        if not await courier.await_quiet(fired.spec.hold, when=overtaken) and courier.overtaken:
            await courier.await_quiet(fired.spec.hold)
    await courier.deliver(fault="reorder")


async def bad_signature(courier: Courier, fired: Fired) -> None:
    """A forged copy comes first, with quiet on both sides of it, so that nothing else explains a write in between."""

    async def note_quiet(event: str) -> None:
        quiet = await courier.await_quiet()
        data = fault_data(event, fired.number, fired.spec) | {"delivery": courier.item["id"], "quiet": quiet}
        with courier.tenant.working():
            courier.tenant.world.record("fault", data, service=courier.item["service"], cause=fired.seq)

    with courier.hold():
        await note_quiet("forging")
        if (await courier.send_copy(forged=True, fault="bad_signature")).ok:  # the app may have queued it for later
            await note_quiet("watching")
            await asyncio.sleep(fired.spec.hold)
        await note_quiet("released")
    await courier.deliver()


WEBHOOK_FAULTS: dict[str, Callable[[Courier, Fired], Awaitable[None]]] = {
    fault.__name__: fault for fault in (duplicate, duplicate_at_once, drop, delay, reorder, bad_signature)
}
