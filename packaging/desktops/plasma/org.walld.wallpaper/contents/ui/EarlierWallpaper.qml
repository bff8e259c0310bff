// Shows the picture that the user had before walld, or else Plasma's default one.

import QtQuick
import org.kde.plasma.wallpapers.image as Wallpaper

Image {
    id: picture

    property alias path: proxy.source

    asynchronous: true
    autoTransform: true
    cache: false
    fillMode: Image.PreserveAspectCrop
    source: proxy.modelImage
    sourceSize: Qt.size(width * Screen.devicePixelRatio, height * Screen.devicePixelRatio)

    Wallpaper.MediaProxy {
        id: proxy
        targetSize: picture.sourceSize
    }
}
