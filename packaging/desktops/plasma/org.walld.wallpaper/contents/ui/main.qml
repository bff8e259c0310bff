// Makes Plasma's desktop window transparent, so that walld's surface shows from below it.

import QtQuick
import org.kde.plasma.plasmoid

WallpaperItem {
    id: root

    readonly property var view: Window.window
    // Nothing of walld's lies below the lock screen, which can load this plugin too.
    readonly property bool isDesktop: Qt.application.name === "plasmashell"
    // Plasma 6.0 cannot watch the bus, and the daemon is taken to run there.
    readonly property bool isDaemonRunning: daemon.status === Loader.Error || daemon.item?.registered === true
    // The miniature desktop of edit mode has a blank sheet below it.
    readonly property bool showsWalld: isDesktop && isDaemonRunning && !Plasmoid.containment?.corona?.editMode

    function makeTransparent(): void {
        if (!view || !isDesktop || view.color.a === 0) {
            return;
        }
        view.color = "transparent";
        // A window gets an alpha channel only as it is shown.
        if (view.visible) {
            view.visible = false;
            view.visible = true;
        }
    }

    onViewChanged: Qt.callLater(makeTransparent)
    Component.onCompleted: Qt.callLater(makeTransparent)

    Loader {
        id: daemon
        source: "DaemonWatcher.qml"
    }

    Rectangle {
        anchors.fill: parent
        color: "#1a1b26"
        opacity: root.showsWalld ? 0 : 1
        visible: opacity > 0

        // The daemon is on the bus a moment before its first frame, and leaves it along with its picture.
        Behavior on opacity {
            id: fade
            NumberAnimation {
                duration: fade.targetValue === 0 ? 1000 : 0
                easing.type: Easing.InQuart
            }
        }

        Loader {
            anchors.fill: parent
            active: parent.visible
            source: "EarlierWallpaper.qml"
            onLoaded: item.path = Qt.binding(() => root.configuration.EarlierImage)
        }
    }
}
