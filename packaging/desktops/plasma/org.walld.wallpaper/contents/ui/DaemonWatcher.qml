// Knows whether the daemon is showing a wallpaper, and tells it when the user has chosen another plugin.

import QtQuick
import org.kde.plasma.workspace.dbus as DBus

DBus.DBusServiceWatcher {
    function noteChange(): void {
        if (registered) {
            DBus.SessionBus.asyncCall({
                service: watchedService,
                path: "/org/walld/Shell1",
                iface: watchedService,
                member: "NoteDesktopChange"
            });
        }
    }

    busType: DBus.BusType.Session
    watchedService: "org.walld.Shell1"

    onRegisteredChanged: noteChange()
    Component.onCompleted: noteChange()
    Component.onDestruction: noteChange()
}
